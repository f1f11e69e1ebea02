"""An edit, and what it does to a graph."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from shapely.ops import substring

from core.problems import Refused
from core.topology.graph import TOUCH_PX, ContourGraph, Delta
from core.topology.parts import Mark, Node, Stretch
from core.topology.polylines import line_parts, to_polylines
from models.arrays import Array, distances_along


@dataclass(frozen=True, eq=False)
class Edit:
    """It holds geometry and no ids, so it still makes sense after the lines near it have changed."""

    action: str
    erased: tuple[Stretch, ...] = ()
    drawn: tuple[Stretch, ...] = ()
    marked: tuple[Mark, ...] = ()
    unmarked: tuple[Mark, ...] = ()
    confidence: float | None = None

    def opposite(self) -> "Edit":
        return Edit(self.action, self.drawn, self.erased, self.unmarked, self.marked)

    @cached_property
    def shape(self) -> shapely.Geometry:
        if stretches := self.erased + self.drawn:
            return shapely.MultiLineString([stretch.shape for stretch in stretches])
        return shapely.union_all([mark.shape for mark in self.marked + self.unmarked])

    def nodes(self) -> set[Node]:
        return {node for stretch in self.erased + self.drawn for node in stretch.nodes}


def apply_edit(graph: ContourGraph, edit: Edit, may_cross: bool = True) -> Delta:
    """Apply all of the edit, or raise Refused and leave the graph as it was."""
    with graph.change() as delta:
        for stretch in edit.erased:
            erase_stretch(graph, stretch)
        for stretch in edit.drawn:
            if draw_stretch(graph, stretch) > 1 and not may_cross:
                raise Refused("A line now lies in the way of this fix.")
        if not graph.marks.issuperset(edit.unmarked):
            raise Refused("That mark has already been removed.")
        graph.marks.difference_update(edit.unmarked)
        if not graph.marks.isdisjoint(edit.marked):
            raise Refused("That place is already marked.")
        graph.marks.update(edit.marked)
    return delta


def erase_stretch(graph: ContourGraph, stretch: Stretch) -> None:
    for end in stretch.points[[0, -1]]:
        put_node(graph, end)
    left_px, seen = stretch.length_px, set()
    for stretch_id in graph.ids_within(stretch.bounds):
        part = graph.stretches[stretch_id]
        quarters = shapely.line_interpolate_point(part.shape, [0, 0.25, 0.5, 0.75, 1], normalized=True)
        # Of two copies of a line, only one goes.
        if part.points.tobytes() not in seen and shapely.dwithin(stretch.shape, quarters, TOUCH_PX).all():
            seen.add(part.points.tobytes())
            left_px -= graph.remove(stretch_id).length_px
    if abs(left_px) > 10 * TOUCH_PX:
        raise Refused("The line there has changed since this was prepared.")


def draw_stretch(graph: ContourGraph, stretch: Stretch) -> int:
    """Add a stretch, with a node wherever it meets a line or itself. Return its number of pieces."""
    points = stretch.points.copy()
    points[0], points[-1] = put_node(graph, points[0]), put_node(graph, points[-1])
    shape = shapely.linestrings(points)
    nearby = np.array([graph.stretches[key].shape for key in graph.ids_near(points, TOUCH_PX)], object)
    shapely.prepare(shape)
    contacts = shapely.intersection(nearby[shapely.intersects(shape, nearby)], shape)
    if len(line_parts(contacts)):
        raise Refused("There is already a line there.")
    crossings = [put_node(graph, point) for point in shapely.get_coordinates(contacts)]
    parts = [points] if shape.is_simple else to_polylines(line_parts(shapely.node(shape)))
    pieces = [piece for part in parts for piece in _split_at(part, crossings)]
    for piece in pieces:
        graph.add(replace(stretch, points=piece))
    return len(pieces)


def put_node(graph: ContourGraph, point: Array) -> Array:
    """Split any stretch that passes through the point. Return the node's place, or the point."""
    ids = graph.ids_near(point[None], TOUCH_PX)
    spot = shapely.points(point)
    touched = np.array(ids, int)[shapely.dwithin([graph.stretches[key].shape for key in ids], spot, TOUCH_PX)] if ids else []
    for stretch_id in map(int, touched):
        ends = graph.stretches[stretch_id].points[[0, -1]]
        if (gaps_px := np.hypot(*(ends - point).T)).min() <= TOUCH_PX:
            point = ends[gaps_px.argmin()]
        else:
            graph.split(stretch_id, graph.stretches[stretch_id].shape.project(spot), point)
    return point


def _split_at(points: Array, places: list[Array]) -> list[Array]:
    shape, length_px = shapely.linestrings(points), distances_along(points)[-1]
    stops = {0.0: points[0], length_px: points[-1]}
    for place in places:
        at_px = shape.project(shapely.points(place))
        if shape.dwithin(shapely.points(place), TOUCH_PX) and all(abs(at_px - other) > TOUCH_PX for other in stops):
            stops[at_px] = place
    if len(stops) == 2:
        return [points]
    order = sorted(stops)
    return [
        np.vstack([stops[start], shapely.get_coordinates(substring(shape, start, end))[1:-1], stops[end]])
        for start, end in zip(order, order[1:], strict=False)
    ]
