"""Proposals that lift out a knot, and pair off the ends that this leaves."""

from dataclasses import replace

import shapely

from core.edits.edit import Edit
from core.repair.bridges import compatible, confidences, ends_around, find_bridges
from core.repair.loosening import Knot, lift_junctions, lift_strays
from core.repair.site import Site
from core.topology.parts import Line, Node
from core.topology.polylines import to_shapes

LIKELY = 0.5
MOST_WAYS = 3
SAME_KNOT_STROKES = 5
STUB_STROKES = 25


def untanglings(site: Site, junctions: list[Node]) -> list[tuple[Node, Edit]]:
    nearby = site.graph.nodes_near(junctions, SAME_KNOT_STROKES * site.stroke_px)
    with site.graph.change(keep=False):
        knots = lift_junctions(site, [node for node in nearby if site.graph.degree(node) > 2])
        pairing = _Pairing(site, knots, junctions)
    offers, wanted = [], set(junctions)
    for knot in pairing.knots:
        if faults := wanted & knot.degrees.keys():
            rows = pairing.rows_at(knot)
            ways = {pairing.way_from(row, rows) for row in rows[:MOST_WAYS]}
            edits = [Edit("cut", tuple(knot.pieces), confidence=0.01), *(pairing.edit(knot, way) for way in ways)]
            offers += [(node, edit) for node in faults for edit in edits]
    return offers


def swaps(site: Site, dangles: list[Node]) -> list[tuple[Node, Edit]]:
    """An end takes over the line beside it, from where that line had strayed into its track."""
    with site.graph.change(keep=False):
        if not (knots := lift_strays(site, dangles)):
            return []
        pairing = _Pairing(site, knots, dangles)
        stubs = {node: stub for knot in knots for node in knot.degrees if (stub := _stub_at(site, node))}

    offers, wanted = [], set(dangles)
    for knot in knots:
        rows = pairing.rows_at(knot)
        for row in rows:
            if not (faults := wanted.intersection(pairing.bridges.nodes(row))):
                continue
            # The other half of the cut line is joined too, or goes if it is a stub. At worst it is the next error.
            edit, joined = pairing.edit(knot, way := pairing.way_from(row, rows)), set(pairing.bridges.nodes(row))
            for stub in {stubs[node] for node in knot.degrees if node in stubs and len(way) == 1}:
                # Its far end may have been free only while another knot was lifted.
                if joined.isdisjoint(stub.nodes) and 1 in map(site.graph.degree, stub.nodes):
                    edit = replace(edit, erased=(*edit.erased, *stub.stretches))
            offers += [(node, edit) for node in faults]
    return offers


def _stub_at(site: Site, node: Node) -> Line | None:
    """The line that ends here, if it is short and leads nowhere."""
    if site.graph.degree(node) != 1:
        return None
    line = site.graph.line_ending_at(node)
    is_stub = line.length_px < STUB_STROKES * site.stroke_px and max(map(site.graph.degree, line.nodes)) == 1
    return line if is_stub else None


class _Pairing:
    """The bridges that are possible while some knots are lifted."""

    def __init__(self, site: Site, knots: list[Knot], faults: list[Node]) -> None:
        self.knots, self.bridges = knots, find_bridges(site, ends_around(site, faults))
        self.sure = confidences(site, self.bridges)
        self._rows_by_node = self.bridges.rows_by_node(self.sure)
        self._knots_met: dict[int, set[Knot]] = {}
        tree = shapely.STRtree([knot.shape for knot in knots])
        for row, index in tree.query(to_shapes(self.bridges.courses), "intersects").T.tolist():
            self._knots_met.setdefault(row, set()).add(knots[index])

    def rows_at(self, knot: Knot) -> list[int]:
        """Surest first, and only those that leave the other knots alone."""
        rows = {row for node in knot.degrees for row in self._rows_by_node.get(node, [])}
        return sorted((row for row in rows if self._knots_met.get(row, {knot}) == {knot}), key=lambda r: -self.sure[r])

    def way_from(self, first: int, rows: list[int]) -> frozenset[int]:
        return frozenset(compatible(self.bridges, [first, *(row for row in rows if self.sure[row] > LIKELY)]))

    def edit(self, knot: Knot, way: frozenset[int]) -> Edit:
        drawn = tuple(self.bridges.stretch(row, float(self.sure[row]), is_automatic=False) for row in sorted(way))
        return Edit("untangle", tuple(knot.pieces), drawn, confidence=float(self.sure[list(way)].min()))
