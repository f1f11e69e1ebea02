"""The fixes that are sure enough to make without asking."""

from dataclasses import replace

import numpy as np
import shapely

from core.edits.edit import Edit
from core.repair.bridges import compatible, confidences, find_bridges
from core.repair.debris import needless_specks
from core.repair.loosening import CLEARANCE_STROKES, Knot, connected_groups, lift_hooks_and_crumbs, lift_junctions
from core.repair.run_out import paths_to_edge
from core.repair.site import Site, crossing_pairs
from core.repair.true_ends import true_end_confidences
from core.topology.parts import Line, Mark, Stretch

RUN_OUT_STROKES = 5


def repair(site: Site) -> list[Edit]:
    """Repair the graph in place. Each edit returned can be reverted without the others.

    1. Lift out every junction, which turns it into a gap.
    2. Bridge gaps. Each round lengthens lines, which shows more of who neighbours whom.
    3. Lift out hooks and crumbs, and bridge again.
    4. Put back whatever was lifted to no purpose.
    5. Only then remove debris: the specks that nothing has joined. Longer false lines cannot be told surely enough.
    6. Run ends on to the edge, and mark those that are true.
    """
    graph = site.graph
    junctions = lift_junctions(site, graph.junctions())
    _bridge(site, rounds=3)
    hooks = lift_hooks_and_crumbs(site, site.loose_ends())
    _bridge(site, rounds=2)
    erased = _put_back(site, hooks) + _put_back(site, junctions)
    erased += _remove(site, needless_specks(site))
    marks = _settle_ends(site)

    erased = [piece for piece in erased if piece.origin == "source"]
    drawn = [stretch for stretch in graph.stretches.values() if stretch.origin == "automatic"]
    return [_as_edit(site, group) for group in connected_groups(erased + drawn)] + marks


def bridge_gaps(site: Site) -> list[Edit]:
    """The only repair that suits lines which may meet, such as roads."""
    _bridge(site, rounds=2)
    return [_as_edit(site, [stretch]) for stretch in site.graph.stretches.values() if stretch.origin == "automatic"]


def _bridge(site: Site, rounds: int) -> None:
    for _ in range(rounds):
        bridges = find_bridges(site, site.loose_ends())
        sure = confidences(site, bridges)
        order = np.argsort(-sure)
        rows = compatible(bridges, order[sure[order] >= site.judges["match"].automatic_from])
        for row in rows:
            site.graph.add(bridges.stretch(row, float(sure[row]), is_automatic=True))
        if len(rows) < 0.01 * len(bridges.ends.nodes):
            return


def _remove(site: Site, lines: dict[Line, float]) -> list[Stretch]:
    return [replace(site.graph.remove(key), confidence=sure) for line, sure in lines.items() for key in line.ids]


def _put_back(site: Site, knots: list[Knot]) -> list[Stretch]:
    """Restore the knots that no bridge has replaced, and return the pieces of the others."""
    graph = site.graph
    newer = [s for s in graph.stretches.values() if s.origin == "automatic"]
    near: dict[int, list[Stretch]] = {}
    shapes = np.array([knot.shape for knot in knots], object)
    tree = shapely.STRtree([stretch.shape for stretch in newer])
    for index, bridge in tree.query(shapes, "dwithin", CLEARANCE_STROKES * site.stroke_px).T:
        near.setdefault(index, []).append(newer[bridge])
    gone = []
    for index, knot in enumerate(knots):
        is_as_left = all(graph.degree(node) == degree for node, degree in knot.degrees.items())
        # A bridge that ends on the knot, with the degrees unchanged, was there before it was lifted.
        if is_as_left and all(not knot.degrees.keys().isdisjoint(s.nodes) for s in near.get(index, [])):
            for piece in knot.pieces:
                graph.add(piece)
        else:
            gone += knot.pieces
    return gone


def _settle_ends(site: Site) -> list[Edit]:
    bridges = find_bridges(site, site.loose_ends())
    ends, sure = bridges.ends, true_end_confidences(site, bridges, confidences(site, bridges))
    paths = paths_to_edge(site, ends.points, ends.headings, RUN_OUT_STROKES)
    crossed = {first for first, second in crossing_pairs(list(paths.values())) if first != second}
    for index, path in enumerate(paths.values()):
        if index not in crossed:
            site.graph.add(Stretch(path, origin="automatic"))
    edits = []
    for row in np.flatnonzero(sure >= site.judges["true_end"].automatic_from):
        if row not in paths:
            mark = Mark.true_end(ends.points[row], is_automatic=True)
            site.graph.marks.add(mark)
            edits.append(Edit("true_end", marked=(mark,), confidence=float(sure[row])))
    return edits


def _as_edit(site: Site, group: list[Stretch]) -> Edit:
    erased = tuple(replace(piece, confidence=None) for piece in group if piece.origin == "source")
    drawn = tuple(piece for piece in group if piece.origin == "automatic")
    nodes = [node for piece in erased for node in piece.nodes]
    if not drawn:
        action = "delete"
    elif any(nodes.count(node) > 2 for node in nodes):
        action = "untangle"
    else:
        action = "join" if drawn[0].confidence else "extend"
    return Edit(action, erased, drawn, confidence=min((p.confidence for p in group if p.confidence), default=None))
