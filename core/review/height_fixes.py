"""What heights propose, and what they rule out."""

from collections.abc import Mapping

import numpy as np
import shapely

from core.edits.edit import Edit
from core.edits.picking import hit_on, part_of_line
from core.relief.heights import Height
from core.relief.notices import Notice
from core.repair.proposals import Proposal
from core.topology.graph import ContourGraph
from core.topology.parts import Mark

# A contradiction is placed roughly, so a join this far along its line may be the cause.
SUSPECT_STROKES = 40


def notice_proposals(notice: Notice, stroke_px: float) -> list[Proposal]:
    edits = [Edit("height", marked=(Mark.at(notice.point, "height", v),), confidence=c) for v, c in notice.guesses]
    if notice.line and notice.type != "unlabelled":
        spot = shapely.points(notice.point)
        joins = sorted((s for s in notice.line.stretches if s.origin != "source"), key=lambda s: s.shape.distance(spot))
        if joins and (notice.type == "two_heights" or joins[0].shape.dwithin(spot, SUSPECT_STROKES * stroke_px)):
            edits.append(Edit("unjoin", erased=(joins[0],)))
        along_px = hit_on(notice.line, notice.point).along_px
        edits.append(Edit("cut", erased=part_of_line(notice.line, along_px - stroke_px, along_px + stroke_px)))
    return [Proposal(edit, {}) for edit in (*edits, Edit("passed", marked=(Mark.at(notice.point, "passed"),)))]


def joins_two_heights(graph: ContourGraph, proposal: Proposal, of_stretches: Mapping[int, Height]) -> bool:
    """An untangling is left alone: the lines at a junction are the ones whose heights are in doubt."""
    if proposal.edit.action != "join":
        return False
    lines = graph.lines(key for node in proposal.degrees for key in graph.ids_at(node))
    return len(np.unique([of_stretches[key].value for line in lines for key in line.ids if key in of_stretches])) > 1
