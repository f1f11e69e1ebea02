"""Replace a stretch of a line by a new course."""

from dataclasses import replace

import numpy as np

from core.edits.draw import stretch_through
from core.edits.edit import Edit
from core.edits.gesture import Gesture
from core.edits.picking import hit_on, part_of_line, pick_line
from core.problems import Refused
from core.repair.site import Site


def redraw(site: Site, gesture: Gesture) -> Edit:
    """The first and last clicks lie on the line. On a ring, the shorter way round goes."""
    first = pick_line(site.graph, gesture.points[0], gesture.reach_px)
    line, last = first.line, hit_on(first.line, gesture.points[-1])
    if np.hypot(*(last.point - gesture.points[-1])) > gesture.reach_px:
        raise Refused("Start and finish on the same line.")
    low_px, high_px = sorted([first.along_px, last.along_px])
    erased = part_of_line(line, low_px, high_px)
    if line.nodes[0] == line.nodes[1] and high_px - low_px > line.length_px / 2:
        erased = part_of_line(line, 0, low_px) + part_of_line(line, high_px, line.length_px)
    course = stretch_through(np.vstack([first.point, gesture.points[1:-1], last.point]))
    return Edit("redraw", erased, (replace(course, kind=line.kind, attributes=line.attributes),))
