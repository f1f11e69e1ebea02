"""Lifting doubtful pieces out of the graph, to see what would join up without them."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import shapely
from scipy.spatial import KDTree

from core.edits.edit import put_node
from core.repair.ends import tails_of
from core.repair.site import Site
from core.topology.parts import Node, Stretch, node_at, places_of
from core.topology.polylines import Measured, components
from models.arrays import Array, dot, points_along, unit
from models.doubt import SURE

JUNCTION_STROKES = 1.6
# Ends often hook into a number or a sign, and crumbs lie in the gap.
HOOK_STROKES, LONGEST_HOOK_STROKES = 2.2, 12
CRUMB_STROKES = 7
STRAY_STROKES, AHEAD_COSINE = 8, 0.8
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
    ends = [node for node in ends if graph.degree(node)]
    hooks = zip(ends, _hook_strokes(site, ends).tolist(), strict=True)
    return _knots(site, pieces + [piece for node, strokes in hooks for piece in _cut_back(site, node, strokes)])


def lift_strays(site: Site, ends: list[Node]) -> list[Knot]:
    """Where an end has no partner, another line may have strayed into its track: at a weak spot, or dead ahead."""
    if not ends:
        return []
    graph, stroke_px, places = site.graph, site.stroke_px, places_of(ends)
    ids = graph.ids_near(places, 2 * STRAY_STROKES * stroke_px)
    points, owners = Measured([graph.stretches[key].points for key in ids]).every(stroke_px)
    strength = site.evidence.probability(points)
    is_by_hand = np.array([graph.stretches[key].origin == "operator" for key in ids])[owners]
    by_hand = KDTree(points[is_by_hand], balanced_tree=False)
    headings = unit(places - tails_of(site, ends, np.array([HOOK_STROKES]))[:, 0])

    def may_be_cut(row: int) -> bool:
        """Tails are for `lift_hooks_and_crumbs`, and what an operator has settled stays settled."""
        tips = graph.line_of(ids[owners[row]]).points[[0, -1]]
        nearest_px = min(np.hypot(*(tips - points[row]).T).min(), by_hand.query(points[row])[0])
        return bool(nearest_px > 2 * HOOK_STROKES * stroke_px)

    spots: list[Array] = []
    nearby = KDTree(points, balanced_tree=False).query_ball_point(places, STRAY_STROKES * stroke_px)
    for place, heading, rows in zip(places, headings, (np.array(rows, int) for rows in nearby), strict=True):
        away = (points[rows] - place) / stroke_px
        is_suspect = (strength[rows] < SURE / 255) | (dot(unit(away), heading) > AHEAD_COSINE)
        ranked = rows[is_suspect][np.argsort((strength[rows] + 0.08 * np.hypot(*away.T))[is_suspect])]
        spots += [points[row] for row in islice(filter(may_be_cut, ranked), 1)]
    nodes = [node_at(put_node(graph, spot)) for spot in spots]
    return _knots(site, [piece for node in nodes for piece in _cut_back(site, node, HOOK_STROKES)])


def _hook_strokes(site: Site, ends: list[Node]) -> Array:
    """As far back as the network was unsure, unless it was so all along."""
    strokes = np.arange(HOOK_STROKES, LONGEST_HOOK_STROKES)
    strength = site.evidence.probability(tails_of(site, ends, strokes))
    return strokes[(strength >= SURE / 255).argmax(axis=1)]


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
