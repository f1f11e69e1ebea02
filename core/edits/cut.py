"""Part a line, for instance at a wrong join."""

from core.edits.edit import Edit
from core.edits.gesture import Gesture
from core.edits.picking import part_of_line, pick_line
from core.repair.site import Site


def cut(site: Site, gesture: Gesture) -> Edit:
    """It leaves a gap two strokes wide, so that each new end can be clicked."""
    line, along_px, _ = pick_line(site.graph, gesture.points[0], gesture.reach_px)
    return Edit("cut", erased=part_of_line(line, along_px - site.stroke_px, along_px + site.stroke_px))
