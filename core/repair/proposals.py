"""The fixes offered to an operator for each fault, likeliest first."""

from dataclasses import dataclass

import numpy as np
import shapely

from core.edits.edit import Edit, apply_edit
from core.problems import Refused
from core.repair.bridges import confidences, ends_around, find_bridges
from core.repair.debris import debris_confidences
from core.repair.loosening import CLEARANCE_STROKES, Knot, lift_hooks_and_crumbs
from core.repair.run_out import find_run_outs, run_out_confidences
from core.repair.site import Site
from core.repair.true_ends import true_end_confidences
from core.repair.untangling import swaps, untanglings
from core.topology.graph import ContourGraph, Delta
from core.topology.parts import Mark, Node, Stretch, node_at
from core.topology.polylines import to_shapes

MOST_PROPOSALS = 3
SETTLED = 0.8


@dataclass(frozen=True, eq=False)
class Proposal:
    edit: Edit
    degrees: dict[Node, int]  # of the nodes that it rests on, when it was made

    @property
    def confidence(self) -> float:
        return self.edit.confidence or 0

    def apply(self, graph: ContourGraph) -> Delta:
        if any(graph.degree(node) != degree for node, degree in self.degrees.items()):
            raise Refused("The lines there have changed since this fix was proposed.")
        return apply_edit(graph, self.edit, may_cross=False)


def propose(site: Site, faults: list[Node]) -> dict[Node, list[Proposal]]:
    graph = site.graph
    dangles = [node for node in faults if graph.degree(node) == 1]
    junctions = [node for node in faults if graph.degree(node) > 1]
    offers = _deletions(site, faults)
    if dangles:
        offers += _end_fixes(site, dangles)
        offers += _rejoins(site, _unsettled(dangles, offers))
        offers += swaps(site, _unsettled(dangles, offers))
    if junctions:
        offers += untanglings(site, junctions)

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


def _unsettled(dangles: list[Node], offers: list[tuple[Node, Edit]]) -> list[Node]:
    settled = {node for node, edit in offers if edit.drawn and (edit.confidence or 0) > SETTLED}
    return [node for node in dangles if node not in settled]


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
    bridges = find_bridges(site, list(dict.fromkeys(dangles + ends_around(site, dangles))))
    sure = confidences(site, bridges)
    is_true, rows_at = true_end_confidences(site, bridges, sure), bridges.rows_by_node(sure)
    offers = []
    for index, node in enumerate(dangles):
        mark = Mark.true_end(bridges.ends.points[index])
        offers.append((node, Edit("true_end", marked=(mark,), confidence=float(is_true[index]))))
        for row in rows_at.get(node, [])[:2]:
            bridge = bridges.stretch(row, float(sure[row]), is_automatic=False)
            offers.append((node, Edit("join", drawn=(bridge,), confidence=bridge.confidence)))
    run_outs = find_run_outs(site, bridges.ends, len(dangles))
    is_right = run_out_confidences(site, run_outs, bridges, sure).tolist()
    for row, course, confidence in zip(run_outs.rows, run_outs.courses, is_right, strict=True):
        run = Stretch(course, None, "operator", confidence)
        offers.append((dangles[row], Edit("extend", drawn=(run,), confidence=confidence)))
    return offers


def _rejoins(site: Site, dangles: list[Node]) -> list[tuple[Node, Edit]]:
    """Joins that first clear hooks and crumbs out of the way."""
    if not dangles:
        return []
    with site.graph.change(keep=False):
        knots = lift_hooks_and_crumbs(site, ends_around(site, dangles))
        bridges = find_bridges(site, ends_around(site, dangles))
        sure = confidences(site, bridges)
    tree, wanted = shapely.STRtree([knot.shape for knot in knots]), set(dangles)
    rows = np.flatnonzero(sure > 0.02)
    touched: dict[int, list[Knot]] = {}
    for index, knot in tree.query(
        to_shapes([bridges.courses[row] for row in rows]), "dwithin", CLEARANCE_STROKES * site.stroke_px
    ).T:
        touched.setdefault(rows[index], []).append(knots[knot])
    offers = []
    for row, replaced in touched.items():
        pieces = tuple(piece for knot in replaced for piece in knot.pieces)
        bridge = bridges.stretch(row, float(sure[row]), is_automatic=False)
        edit = Edit("join", pieces, (bridge,), confidence=bridge.confidence)
        offers += [(node, edit) for node in wanted & edit.nodes()]
    return offers
