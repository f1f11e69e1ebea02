"""The fixes offered to an operator for each fault, likeliest first."""

from dataclasses import dataclass

import numpy as np
import shapely

from core.edits.edit import Edit, apply_edit
from core.problems import Refused
from core.repair.bridges import REACH_STROKES, Bridges, compatible, confidences, find_bridges
from core.repair.debris import debris_confidences
from core.repair.loosening import CLEARANCE_STROKES, Knot, lift_hooks_and_crumbs, lift_junctions
from core.repair.run_out import paths_to_edge
from core.repair.site import Site
from core.repair.true_ends import true_end_confidences
from core.topology.graph import ContourGraph, Delta
from core.topology.parts import Mark, Node, Stretch, node_at, places_of

MOST_PROPOSALS = 3
# Rival ends count from a little further off than a bridge can reach.
CONTEXT_STROKES = 1.1 * REACH_STROKES
# Above this many faults, looking at the whole sheet is quicker than looking round each.
MANY_FAULTS = 64
LIKELY = 0.5
RUN_OUT_STROKES = 25


@dataclass(frozen=True, eq=False)
class Proposal:
    edit: Edit
    degrees: dict[Node, int]  # of the nodes that it rests on, when it was made

    @property
    def confidence(self) -> float:
        return self.edit.confidence or 0

    def is_fresh(self, graph: ContourGraph) -> bool:
        return all(graph.degree(node) == degree for node, degree in self.degrees.items())

    def apply(self, graph: ContourGraph) -> Delta:
        if not self.is_fresh(graph):
            raise Refused("The lines there have changed since this fix was proposed.")
        return apply_edit(graph, self.edit, may_cross=False)


def propose(site: Site, faults: list[Node]) -> dict[Node, list[Proposal]]:
    graph = site.graph
    dangles = [node for node in faults if graph.degree(node) == 1]
    junctions = [node for node in faults if graph.degree(node) > 1]
    offers = _deletions(site, faults)
    if dangles:
        offers += _end_fixes(site, dangles)
        is_settled = {node for node, edit in offers if (edit.confidence or 0) > 0.8}
        offers += _rejoins(site, [node for node in dangles if node not in is_settled])
    if junctions:
        offers += _untanglings(site, junctions)

    proposals: dict[Node, list[Proposal]] = {node: [] for node in faults}
    for node, edit in sorted(offers, key=lambda offer: -(offer[1].confidence or 0)):
        nodes = edit.nodes() | {node_at(mark.points[0]) for mark in edit.marked}
        degrees = {other: graph.degree(other) for other in nodes if graph.degree(other)}
        is_new = not any(_does_the_same(graph, earlier, edit, degrees) for earlier in proposals[node])
        if is_new and len(proposals[node]) < MOST_PROPOSALS:
            proposals[node].append(Proposal(edit, degrees))
    return proposals


def _does_the_same(graph: ContourGraph, earlier: Proposal, edit: Edit, degrees: dict[Node, int]) -> bool:
    """Joins of the same two ends differ only in how much they trim."""
    ends, earlier_ends = ({node for node in nodes if graph.degree(node) == 1} for nodes in (degrees, earlier.degrees))
    return edit.action == earlier.edit.action == "join" and (ends <= earlier_ends or earlier_ends <= ends)


def _ends_around(site: Site, nodes: list[Node]) -> list[Node]:
    return site.loose_ends(places_of(nodes) if len(nodes) < MANY_FAULTS else None, CONTEXT_STROKES)


def _rows_by_node(bridges: Bridges, sure: np.ndarray) -> dict[Node, list[int]]:
    rows: dict[Node, list[int]] = {}
    for row in np.argsort(-sure).tolist():
        for node in bridges.nodes(row):
            rows.setdefault(node, []).append(row)
    return rows


def _deletions(site: Site, faults: list[Node]) -> list[tuple[Node, Edit]]:
    graph = site.graph
    lines = graph.lines(key for node in faults for key in graph.ids_at(node))
    sure = dict(zip(lines, debris_confidences(site, lines).tolist(), strict=True))
    return [
        (node, Edit("delete", erased=tuple(line.stretches), confidence=sure[line]))
        for node in faults
        for line in graph.lines(graph.ids_at(node))
    ]


def _end_fixes(site: Site, dangles: list[Node]) -> list[tuple[Node, Edit]]:
    bridges = find_bridges(site, list(dict.fromkeys(dangles + _ends_around(site, dangles))))
    sure = confidences(site, bridges)
    is_true, rows_at = true_end_confidences(site, bridges, sure), _rows_by_node(bridges, sure)
    to_edge = paths_to_edge(site, bridges.ends, RUN_OUT_STROKES)
    offers = []
    for index, node in enumerate(dangles):
        mark = Mark.true_end(bridges.ends.points[index])
        offers.append((node, Edit("true_end", marked=(mark,), confidence=float(is_true[index]))))
        for row in rows_at.get(node, [])[:2]:
            bridge = bridges.stretch(row, float(sure[row]), is_automatic=False)
            offers.append((node, Edit("join", drawn=(bridge,), confidence=bridge.confidence)))
        if index in to_edge:
            run = Stretch(to_edge[index], origin="operator")
            nearness = LIKELY * (1 - run.length_px / site.stroke_px / RUN_OUT_STROKES)
            offers.append((node, Edit("extend", drawn=(run,), confidence=nearness)))
    return offers


def _rejoins(site: Site, dangles: list[Node]) -> list[tuple[Node, Edit]]:
    """Joins that first clear hooks and crumbs out of the way."""
    if not dangles:
        return []
    with site.graph.change(keep=False):
        knots = lift_hooks_and_crumbs(site, _ends_around(site, dangles))
        bridges = find_bridges(site, _ends_around(site, dangles))
        sure = confidences(site, bridges)
    tree, wanted = shapely.STRtree([knot.shape for knot in knots]), set(dangles)
    rows = np.flatnonzero(sure > 0.02)
    touched: dict[int, list[Knot]] = {}
    for index, knot in tree.query(
        shapely.linestrings(bridges.paths[rows]), "dwithin", CLEARANCE_STROKES * site.stroke_px
    ).T:
        touched.setdefault(rows[index], []).append(knots[knot])
    offers = []
    for row, replaced in touched.items():
        pieces = tuple(piece for knot in replaced for piece in knot.pieces)
        bridge = bridges.stretch(row, float(sure[row]), is_automatic=False)
        edit = Edit("join", pieces, (bridge,), confidence=bridge.confidence)
        offers += [(node, edit) for node in wanted & edit.nodes()]
    return offers


def _untanglings(site: Site, junctions: list[Node]) -> list[tuple[Node, Edit]]:
    """Lift out a junction and pair off the ends that this leaves, in each of the likeliest ways."""
    graph = site.graph
    nearby = (
        graph.junctions()
        if len(junctions) >= MANY_FAULTS
        else [
            node
            for key in graph.ids_near(places_of(junctions), 0)
            for node in graph.stretches[key].nodes
            if graph.degree(node) > 2
            and np.hypot(*(places_of(junctions) - places_of([node])).T).min() < 5 * site.stroke_px
        ]
    )
    with graph.change(keep=False):
        knots = lift_junctions(site, list(dict.fromkeys(nearby)))
        bridges = find_bridges(site, _ends_around(site, junctions))
        sure = confidences(site, bridges)
    rows_at, wanted = _rows_by_node(bridges, sure), set(junctions)
    tree = shapely.STRtree([knot.shape for knot in knots])
    offers = []
    for index, knot in enumerate(knots):
        rows = sorted({row for node in knot.degrees for row in rows_at.get(node, [])}, key=lambda row: -sure[row])
        rows = [
            row for row in rows if set(tree.query(shapely.linestrings(bridges.paths[row]), "intersects")) <= {index}
        ]
        ways = {frozenset(compatible(bridges, [row, *(r for r in rows if sure[r] > LIKELY)])) for row in rows[:3]}
        edits = [Edit("cut", tuple(knot.pieces), confidence=0.01)]
        for way in ways:
            drawn = tuple(bridges.stretch(row, float(sure[row]), is_automatic=False) for row in sorted(way))
            edits.append(Edit("untangle", tuple(knot.pieces), drawn, confidence=float(sure[list(way)].min())))
        offers += [(node, edit) for node in wanted & knot.degrees.keys() for edit in edits]
    return offers
