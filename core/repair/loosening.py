"""Lifting doubtful pieces out of the graph, to see what would join up without them."""

from dataclasses import dataclass

import numpy as np
import shapely

from core.repair.site import Site
from core.topology.parts import Node, Stretch
from core.topology.polylines import components
from models.arrays import points_along

JUNCTION_STROKES = 1.6
# Ends often hook into a number or a sign, and crumbs lie in the gap.
HOOK_STROKES = 2.2
CRUMB_STROKES = 7
# A bridge that passes this close to a lifted piece takes its place.
CLEARANCE_STROKES = 0.5


@dataclass(eq=False)
class Knot:
    """Lifted pieces that hung together, and how many stretches were left at each of their nodes."""

    pieces: list[Stretch]
    degrees: dict[Node, int]

    @property
    def shape(self) -> shapely.MultiLineString:
        return shapely.MultiLineString([piece.shape for piece in self.pieces])


def lift_junctions(site: Site, junctions: list[Node]) -> list[Knot]:
    return _knots(site, [piece for node in junctions for piece in _cut_back(site, node, JUNCTION_STROKES)])


def lift_hooks_and_crumbs(site: Site, ends: list[Node]) -> list[Knot]:
    graph = site.graph
    lines = graph.lines(graph.ids_at(node)[0] for node in ends)
    crumbs = [line for line in lines if line.length_px < CRUMB_STROKES * site.stroke_px]
    pieces = [graph.remove(stretch_id) for line in crumbs for stretch_id in line.ids]
    return _knots(site, pieces + [piece for node in ends for piece in _cut_back(site, node, HOOK_STROKES)])


def _cut_back(site: Site, node: Node, strokes: float) -> list[Stretch]:
    graph, cut_px = site.graph, strokes * site.stroke_px
    pieces = []
    while ids := graph.ids_at(node):
        stretch_id, stretch = ids[0], graph.stretches[ids[0]]
        if stretch.length_px > 1.5 * cut_px:
            is_head = stretch.nodes[0] == node
            at_px = cut_px if is_head else stretch.length_px - cut_px
            parts = graph.split(stretch_id, at_px, points_along(stretch.points, np.array([at_px]))[0])
            stretch_id = parts[not is_head]
        pieces.append(graph.remove(stretch_id))
    return pieces


def _knots(site: Site, pieces: list[Stretch]) -> list[Knot]:
    return [
        Knot(group, {node: site.graph.degree(node) for piece in group for node in piece.nodes})
        for group in connected_groups(pieces)
    ]


def connected_groups(stretches: list[Stretch]) -> list[list[Stretch]]:
    first_at: dict[Node, int] = {}
    links = [(index, first_at.setdefault(node, index)) for index, s in enumerate(stretches) for node in s.nodes]
    groups: dict[int, list[Stretch]] = {}
    for label, stretch in zip(components(len(stretches), np.array(links, int).reshape(-1, 2)), stretches, strict=True):
        groups.setdefault(label, []).append(stretch)
    return list(groups.values())
