"""What an operator's click lands on."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from core.problems import Refused
from core.topology.graph import TOUCH_PX, ContourGraph
from core.topology.parts import Line, Node, Stretch
from models.arrays import Array, distances_along, points_along


class Hit(NamedTuple):
    line: Line
    along_px: float
    point: Array


def end_near(graph: ContourGraph, point: Array, reach_px: float) -> Node | None:
    ids = graph.ids_near(point[None], reach_px)
    ends = [node for key in ids for node in graph.stretches[key].nodes if graph.degree(node) == 1]
    distances_px = np.hypot(*(graph.positions(ends) - point).T)
    return ends[distances_px.argmin()] if ends and distances_px.min() <= reach_px else None


def line_near(graph: ContourGraph, point: Array, reach_px: float) -> Hit | None:
    ids, spot = graph.ids_near(point[None], reach_px), shapely.points(point)
    distances_px = shapely.distance(np.array([graph.stretches[key].shape for key in ids], object), spot)
    if not ids or distances_px.min() > reach_px:
        return None
    return hit_on(graph.line_of(ids[distances_px.argmin()]), point)


def hit_on(line: Line, point: Array) -> Hit:
    along_px = shapely.linestrings(line.points).project(shapely.points(point))
    return Hit(line, along_px, points_along(line.points, np.array([along_px]))[0])


def pick_end(graph: ContourGraph, point: Array, reach_px: float) -> Node:
    if (node := end_near(graph, point, reach_px)) is None:
        raise Refused("There is no loose end there.")
    return node


def pick_line(graph: ContourGraph, point: Array, reach_px: float) -> Hit:
    if (hit := line_near(graph, point, reach_px)) is None:
        raise Refused("There is no line there.")
    return hit


def snapped(graph: ContourGraph, point: Array, reach_px: float) -> Array:
    """The nearest loose end if there is one, else the nearest place on a line, else the point."""
    if (node := end_near(graph, point, reach_px)) is not None:
        return graph.position(node)
    # Half the reach, so that a line can still start in the narrow space between two others.
    hit = line_near(graph, point, reach_px / 2)
    return hit.point if hit else point


def part_of_line(line: Line, from_px: float, to_px: float) -> tuple[Stretch, ...]:
    """The pieces of its stretches between two distances along a line."""
    pieces, node, start_px = [], line.nodes[0], 0.0
    for stretch in line.stretches:
        points = stretch.points_from(node)
        along = start_px + distances_along(points)
        first, last = max(from_px, along[0]), min(to_px, along[-1])
        if last - first > TOUCH_PX:
            head, tail = points_along(points, np.array([first, last]) - start_px)
            head = points[0] if first - along[0] <= TOUCH_PX else head
            tail = points[-1] if along[-1] - last <= TOUCH_PX else tail
            inner = points[(along > first + TOUCH_PX) & (along < last - TOUCH_PX)]
            pieces.append(replace(stretch, points=np.vstack([head, inner, tail])))
        node, start_px = stretch.other_node(node), along[-1]
    return tuple(pieces)
