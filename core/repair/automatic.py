"""The fixes that are sure enough to make without asking."""

from dataclasses import replace

import numpy as np
import shapely

from core.edits.edit import Edit
from core.repair.black_lines import black_lines
from core.repair.bridges import Bridges, compatible, confidences, find_bridges
from core.repair.debris import is_on_speck
from core.repair.loosening import CLEARANCE_STROKES, Knot, connected_groups, lift_hooks_and_crumbs, lift_junctions
from core.repair.run_out import find_run_outs, run_out_confidences
from core.repair.site import AT_EDGE_STROKES, Site, crossing_pairs
from core.repair.true_ends import true_end_confidences
from core.scans.reader import Scan
from core.topology.parts import Mark, Stretch


def repair(site: Site, scan: Scan) -> list[Edit]:
    """Repair the graph in place. Each edit returned can be reverted without the others.

    Debris goes after bridging, and only lone black lines: other false lines cannot be told surely enough.
    """
    erased = mend(site)
    for line, sure in black_lines(site, scan).items():
        erased += [replace(site.graph.remove(key), confidence=sure) for key in line.ids]
    marks = _settle_ends(site, find_bridges(site, site.loose_ends()))

    erased = [piece for piece in erased if piece.origin == "source"]
    drawn = [stretch for stretch in site.graph.stretches.values() if stretch.origin == "automatic"]
    return [_as_edit(site, group) for group in connected_groups(erased + drawn)] + marks


def mend(site: Site) -> list[Stretch]:
    """Bridge and untangle, and return the pieces that gave way.

    1. Lift out every junction, which turns it into a gap.
    2. Bridge gaps. Each round lengthens lines, which shows more of who neighbours whom.
    3. Lift out hooks and crumbs, and bridge again.
    4. Put back whatever was lifted to no purpose.
    """
    junctions = lift_junctions(site, site.graph.junctions())
    _bridge(site, rounds=3)
    hooks = lift_hooks_and_crumbs(site, site.loose_ends())
    _bridge(site, rounds=2)
    return _put_back(site, hooks) + _put_back(site, junctions)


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


def _settle_ends(site: Site, bridges: Bridges) -> list[Edit]:
    """Run ends on to the edge, and mark those that are true. Returns the marks."""
    graph, is_long = site.graph, ~is_on_speck(site, bridges.ends.nodes)
    sure, run_outs = confidences(site, bridges), find_run_outs(site, bridges.ends)

    is_right = run_out_confidences(site, run_outs, bridges, sure)
    rows = np.flatnonzero((is_right >= site.judges["run_out"].automatic_from) & is_long[run_outs.rows])
    crossed = [first for first, second in crossing_pairs([run_outs.courses[row] for row in rows]) if first != second]
    for row in np.delete(rows, crossed):
        graph.add(Stretch(run_outs.courses[row], None, "automatic", float(is_right[row])))

    is_true, edits = true_end_confidences(site, bridges, sure), []
    for row in np.flatnonzero((is_true >= site.judges["true_end"].automatic_from) & is_long):
        if graph.degree(bridges.ends.nodes[row]) == 1:
            mark = Mark.true_end(bridges.ends.points[row], is_automatic=True)
            graph.marks.add(mark)
            edits.append(Edit("true_end", marked=(mark,), confidence=float(is_true[row])))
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
        action = "join" if site.strokes_to_edge(drawn[0].points[-1]) > AT_EDGE_STROKES else "extend"
    return Edit(action, erased, drawn, confidence=min((p.confidence for p in group if p.confidence), default=None))
