"""An old edit, made again on lines from another extraction."""

from dataclasses import replace

import numpy as np
import shapely

from core.edits.edit import Edit, erase_stretch
from core.edits.erase import parts_inside
from core.edits.picking import end_near, line_near
from core.topology.graph import ContourGraph
from core.topology.parts import Mark, Stretch

# Two tracings of one stroke lie within this many strokes of each other.
SAME_STROKE = 0.9
END_REACH_STROKES = 2.5
MARK_REACH_STROKES = 6


def refit(graph: ContourGraph, edit: Edit, stroke_px: float) -> Edit:
    """The operator's word stands: what they drew is drawn, and what they erased is erased.

    1. Whatever runs along the edit's stretches gives way.
    2. What it drew hooks on to the nearest ends. Where there is none it dangles, and so is queued.
    3. A true end's mark moves to the nearest end.
    """
    if edit.action == "kind":
        return _refit_kind(graph, edit, stroke_px)
    erased: tuple[Stretch, ...] = ()
    if stretches := edit.erased + edit.drawn:
        corridor = shapely.union_all([s.shape.buffer(SAME_STROKE * stroke_px, cap_style="flat") for s in stretches])
        erased = tuple(part for part in parts_inside(graph, corridor) if _runs_along(part, edit))
    with graph.change(keep=False):
        for part in erased:
            erase_stretch(graph, part)
        drawn = tuple(_hooked_on(graph, stretch, edit, stroke_px) for stretch in edit.drawn)
        marked = {_moved(graph, mark, stroke_px) for mark in edit.marked} - graph.marks
        unmarked = {_moved(graph, mark, stroke_px) for mark in edit.unmarked} & graph.marks
    return Edit(edit.action, erased, drawn, tuple(marked), tuple(unmarked), edit.confidence)


def _runs_along(part: Stretch, edit: Edit) -> bool:
    """A line that only crosses the corridor stays."""
    tips = shapely.points(part.points[[0, -1]])
    feet = shapely.get_point(shapely.shortest_line(tips, edit.shape), 1)
    return bool(shapely.distance(*feet) >= 0.6 * shapely.distance(*tips))


def _hooked_on(graph: ContourGraph, stretch: Stretch, edit: Edit, stroke_px: float) -> Stretch:
    points = stretch.points.copy()
    if stretch.nodes[0] != stretch.nodes[1]:
        nodes = [end_near(graph, points[index], END_REACH_STROKES * stroke_px) for index in (0, -1)]
        for index, node in zip((0, -1), nodes, strict=True):
            is_shared = sum(stretch.nodes[index] in other.nodes for other in edit.drawn) > 1
            if node is not None and not is_shared and nodes[0] != nodes[1]:
                points[index] = graph.position(node)
    return replace(stretch, points=points)


def _moved(graph: ContourGraph, mark: Mark, stroke_px: float) -> Mark:
    node = (
        end_near(graph, np.array(mark.points[0]), MARK_REACH_STROKES * stroke_px) if mark.type == "true_end" else None
    )
    return mark if node is None else Mark.true_end(graph.position(node), mark.is_automatic)


def _refit_kind(graph: ContourGraph, edit: Edit, stroke_px: float) -> Edit:
    middles = shapely.get_coordinates(
        shapely.line_interpolate_point([s.shape for s in edit.drawn], 0.5, normalized=True)
    )
    lines = dict.fromkeys(hit.line for middle in middles if (hit := line_near(graph, middle, stroke_px)))
    old = tuple(stretch for line in lines for stretch in line.stretches)
    return Edit("kind", old, tuple(replace(stretch, kind=edit.drawn[0].kind) for stretch in old))
