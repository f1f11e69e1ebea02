"""An edit, and what it does to a graph."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from shapely.ops import substring

from core.problems import Refused
from core.topology.graph import TOUCH_PX, ContourGraph, Delta
from core.topology.parts import Mark, Node, Stretch, node_at
from core.topology.polylines import line_parts, to_polylines
from models.arrays import Array, distances_along

ROUNDING_PX = 1e-8


@dataclass(frozen=True, eq=False)
class Edit:
    """It holds geometry and no ids, so it still makes sense after the lines near it have changed."""

    action: str
    erased: tuple[Stretch, ...] = ()
    drawn: tuple[Stretch, ...] = ()
    marked: tuple[Mark, ...] = ()
    unmarked: tuple[Mark, ...] = ()
    confidence: float | None = None

    def opposite(self) -> Edit:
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
    # Of two copies of a line, only one goes.
    ids = np.array(
        list({graph.stretches[key].points.tobytes(): key for key in graph.ids_within(stretch.bounds)}.values()), int
    )
    parts = np.array([graph.stretches[key].shape for key in ids], object)
    quarters = shapely.line_interpolate_point(parts[:, None], [[0, 0.25, 0.5, 0.75, 1]], normalized=True)
    shapely.prepare(stretch.shape)
    # Exactly first: the looser test could also take a sliver of a line that meets this one at a fine angle.
    for reach_px in (ROUNDING_PX, TOUCH_PX):
        is_part = shapely.dwithin(stretch.shape, quarters, reach_px).all(axis=1)
        if abs(stretch.length_px - shapely.length(parts[is_part]).sum()) <= 10 * reach_px:
            for stretch_id in ids[is_part].tolist():
                graph.remove(stretch_id)
            return
    raise Refused("The line there has changed since this was prepared.")


def draw_stretch(graph: ContourGraph, stretch: Stretch) -> int:
    """Add a stretch, with a node wherever it meets a line or itself. Return its number of pieces."""
    points = stretch.points.copy()
    points[0], points[-1] = put_node(graph, points[0]), put_node(graph, points[-1])
    shape = shapely.linestrings(points)
    nearby = np.array([graph.stretches[key].shape for key in graph.ids_near(points, TOUCH_PX)], object)
    shapely.prepare(shape)
    nearby = nearby[shapely.dwithin(shape, nearby, TOUCH_PX)]
    contacts = shapely.intersection(nearby[shapely.intersects(shape, nearby)], shape)
    if len(line_parts(contacts)) or _lies_on(shape, nearby):
        raise Refused("There is already a line there.")
    crossings = [put_node(graph, point) for point in shapely.get_coordinates(contacts)]
    parts = [points] if shape.is_simple else to_polylines(line_parts(shapely.node(shape)))
    if sum(distances_along(part)[-1] for part in parts) < shape.length - TOUCH_PX:
        raise Refused("That line runs back over itself.")
    pieces = [piece for part in parts for piece in _split_at(part, crossings)]
    for piece in pieces:
        graph.add(replace(stretch, points=piece))
    return len(pieces)


def _lies_on(shape: shapely.LineString, others: Array) -> bool:
    """Rounding keeps a segment between two points of a line from counting as an overlap."""
    corners = shapely.get_coordinates(shape)
    is_long = np.hypot(*np.diff(corners, axis=0).T) > 100 * TOUCH_PX
    thirds = corners[:-1, None] + np.diff(corners, axis=0)[:, None] * [[0.3], [0.7]]
    is_on = shapely.dwithin(shapely.multilinestrings(others), shapely.points(thirds[is_long]), ROUNDING_PX)
    return bool(is_on.all(axis=1).any())


def put_node(graph: ContourGraph, point: Array) -> Array:
    """Split the stretch that passes through the point, and any copy of it. Return the node's place, or the point."""
    if graph.degree(node_at(point)):
        return graph.position(node_at(point))
    ids, spot = np.array(graph.ids_near(point[None], TOUCH_PX), int), shapely.points(point)
    distances_px = shapely.distance(np.array([graph.stretches[key].shape for key in ids], object), spot)
    # Only the nearest: where two lines part at a fine angle, both may be within touch.
    for stretch_id in ids[distances_px <= min(distances_px.min(initial=1) + ROUNDING_PX, TOUCH_PX)].tolist():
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
