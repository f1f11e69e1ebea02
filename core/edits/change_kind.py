"""Change a line's kind."""

from dataclasses import replace

from core.edits.edit import Edit
from core.edits.gesture import Gesture
from core.edits.picking import pick_line
from core.problems import Refused
from core.repair.site import Site


def change_kind(site: Site, gesture: Gesture) -> Edit:
    line = pick_line(site.graph, gesture.points[0], gesture.reach_px).line
    if line.kind == gesture.kind:
        raise Refused(f"That line is already {gesture.kind}.")
    return Edit("kind", tuple(line.stretches), tuple(replace(s, kind=gesture.kind) for s in line.stretches))
