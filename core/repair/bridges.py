"""Possible bridges between free ends, and how likely each is to be right."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from core.repair.ends import Ends, describe_ends
from core.repair.line_picture import NO_LINE
from core.repair.neighbours import Neighbours
from core.repair.paths import bridge_paths
from core.repair.site import Site, crossing_pairs
from core.topology.parts import Node, Stretch
from core.tracing.evidence import Evidence
from models.arrays import Array, cross, dot, unit

# A long number with its margins, or a stretch under a road.
REACH_STROKES = 55
NEAREST_ENDS, CANDIDATES_PER_END = 28, 4
HOPELESS_LOGIT = -12.0


@dataclass
class Bridges:
    """None of them crosses a line."""

    ends: Ends
    pairs: Array  # rows of `ends`
    paths: Array
    features: Array  # for each pair, seen from either end

    def nodes(self, row: int) -> tuple[Node, Node]:
        return self.ends.nodes[self.pairs[row, 0]], self.ends.nodes[self.pairs[row, 1]]

    def stretch(self, row: int, confidence: float, is_automatic: bool) -> Stretch:
        return Stretch(self.paths[row], None, "automatic" if is_automatic else "operator", confidence)


def find_bridges(site: Site, nodes: list[Node]) -> Bridges:
    ends = describe_ends(site, nodes)
    pairs = _plausible_pairs(ends, site.stroke_px)
    paths, misses_px = bridge_paths(site, ends, pairs)
    is_clear = ~site.is_blocked(paths)
    pairs, paths = pairs[is_clear], paths[is_clear]
    return Bridges(ends, pairs, paths, _features(site.evidence, ends, pairs, paths, misses_px[is_clear]))


def confidences(site: Site, bridges: Bridges) -> Array:
    return np.asarray(expit(site.judges["match"].logits(with_rivals(site, bridges)).mean(axis=1)))


def with_rivals(site: Site, bridges: Bridges) -> Array:
    """Add to each bridge's features how it fares against the others that want its ends.

    Belief propagation spreads this along a bundle, so that the ends of a slanting cut pair off in order.
    """
    logits = site.judges["bridge"].logits(bridges.features).mean(axis=1).clip(HOPELESS_LOGIT, -HOPELESS_LOGIT)
    pairs, odds = bridges.pairs, np.exp(logits.astype(float))[:, None]
    offers = np.hstack([odds, odds])
    rivalries = []
    for _ in range(8):
        rivals = np.bincount(pairs.ravel(), offers.ravel(), len(bridges.ends.nodes))[pairs] - offers
        rivalries.append(np.log(np.maximum(rivals, 0) + 0.01))
        offers = odds / (1 + np.maximum(rivals[:, ::-1], 0))
    own = np.column_stack([logits, logits])
    first, last = rivalries[0], rivalries[-1]
    return np.dstack([bridges.features, own, first, first[:, ::-1], last, last[:, ::-1]])


def compatible(bridges: Bridges, rows: Array | list[int]) -> list[int]:
    """Take the rows in turn, leaving out those that share an end with one taken, or cross it."""
    conflicts: dict[int, set[int]] = {}
    for first, second in crossing_pairs(bridges.paths[rows]):
        conflicts.setdefault(first, set()).add(second)
    taken: set[int] = set()
    for index in range(len(rows)):
        if taken.isdisjoint(conflicts[index]):
            taken.add(index)
    return [int(rows[index]) for index in sorted(taken)]


def _plausible_pairs(ends: Ends, stroke_px: float) -> Array:
    count = len(ends.nodes)
    gaps_px, others = KDTree(ends.points).query(
        ends.points, range(2, NEAREST_ENDS + 2), distance_upper_bound=REACH_STROKES * stroke_px
    )
    others = np.minimum(others, count - 1)
    towards = unit(ends.points[others] - ends.points[:, None])
    facing = np.stack([dot(towards, ends.headings[:, None]), -dot(towards, ends.headings[others])])
    # Close ends may meet in a hairpin or have overshot; distant ones have to face each other.
    is_facing = facing.min(axis=0) > np.interp(gaps_px / stroke_px, [2, 4, 10, 30], [-1.1, -0.8, -0.45, 0.25])
    cost = np.where(is_facing, gaps_px * (2.3 - facing.sum(axis=0)), np.inf)
    best = np.argsort(cost, axis=1)[:, :CANDIDATES_PER_END]
    rows, ranks = np.nonzero(np.isfinite(np.take_along_axis(cost, best, axis=1)))
    return np.unique(np.sort(np.column_stack([rows, others[rows, best[rows, ranks]]]), axis=1), axis=0)


def _bundle_features(neighbours: Neighbours, a: Array, b: Array) -> Array:
    """Where a whole bundle is cut, count outwards to a line that is whole, or heavy. Both ends must count alike."""
    lines_a, lines_b = neighbours.lines[a], neighbours.lines[b, ::-1]
    heavy_a, heavy_b = neighbours.is_index[a], neighbours.is_index[b, ::-1]
    is_same = (lines_a[..., None] == lines_b[..., None, :]) & (lines_a[..., None] != NO_LINE)
    is_level = np.diagonal(is_same, axis1=2, axis2=3)
    nearness = 1 / (1 + np.arange(lines_a.shape[2]))
    agreement, conflict = ((flags * nearness).max(axis=2) for flags in (is_level, is_same.any(axis=3) & ~is_level))
    is_compared = (lines_a != NO_LINE) & (lines_b != NO_LINE)
    slips = np.abs(np.log(neighbours.strokes_away[a] / neighbours.strokes_away[b, ::-1])) * is_compared
    return np.column_stack(
        [
            np.sort(agreement, axis=1),
            np.sort(conflict, axis=1),
            np.sort(is_level.sum(axis=2), axis=1),
            (heavy_a & heavy_b).sum(axis=(1, 2)),
            ((heavy_a != heavy_b) & is_compared).sum(axis=(1, 2)),
            np.sort(slips.sum(axis=2) / np.maximum(is_compared.sum(axis=2), 1), axis=1),
            is_compared.sum(axis=(1, 2)),
        ]
    )


def _features(evidence: Evidence, ends: Ends, pairs: Array, paths: Array, misses_px: Array) -> Array:
    stroke_px, (a, b) = evidence.stroke_px, pairs.T
    chords = ends.points[b] - ends.points[a]
    gaps = np.hypot(*chords.T) / stroke_px
    tangents = unit(np.gradient(paths, axis=1))
    inner, sideways = paths[:, 1:-1], tangents[:, 1:-1, ::-1] * (-1, 1) * stroke_px * 0.7
    strength, flow = evidence.probability(inner), evidence.flow(inner)
    flanks = np.stack([evidence.probability(inner + side * sideways).mean(axis=1) for side in (-1, 1)], axis=1)
    drift = cross(unit(flow), tangents[:, 1:-1]) * np.sign(dot(flow, tangents[:, 1:-1]))

    # What is on one end's left is on the right of the end that faces it.
    beside_a, beside_b = ends.neighbours.lines[a, :, 0], ends.neighbours.lines[b, ::-1, 0]
    away_a, away_b = ends.neighbours.strokes_away[a, :, 0], ends.neighbours.strokes_away[b, ::-1, 0]
    spacing = np.minimum(away_a, away_b).min(axis=1)
    is_known = beside_a != NO_LINE
    shared = np.column_stack(
        [
            np.log(gaps + 0.2),
            np.log(gaps / spacing + 0.05),
            -dot(ends.headings[a], ends.headings[b]),
            cross(ends.headings[a], unit(chords)) * cross(ends.headings[b], unit(chords)),
            dot(tangents[:, 1:], tangents[:, :-1]).min(axis=1),
            np.sqrt(np.sort(strength, axis=1)[:, [0, 2, 5, 9]]),
            np.sqrt(np.sort(flanks, axis=1)),
            np.abs(drift).mean(axis=1),
            np.abs(drift).max(axis=1),
            np.log(np.abs(drift.mean(axis=1)) * gaps / spacing + 0.02),
            np.hypot(flow[..., 0], flow[..., 1]).mean(axis=1),
            np.hypot(flow[..., 0], flow[..., 1]).min(axis=1),
            evidence.in_number(inner).mean(axis=1),
            ends.lines[a] == ends.lines[b],
            ends.kinds[a] == ends.kinds[b],
            (is_known & (beside_a == beside_b)).sum(axis=1),
            (is_known & (beside_a == beside_b[:, ::-1])).sum(axis=1),
            (beside_a == ends.lines[b, None]).sum(axis=1) + (beside_b == ends.lines[a, None]).sum(axis=1),
            np.sort(np.abs(np.log(away_a / away_b)), axis=1),
            _bundle_features(ends.neighbours, a, b),
        ]
    )

    def seen_from(here: Array, there: Array, miss: Array) -> Array:
        towards = unit(ends.points[there] - ends.points[here])
        aim = [dot(ends.headings[here], towards), np.abs(cross(ends.headings[here], towards))]
        return np.column_stack([ends.features[here], *aim, np.log(miss + 0.2), np.log(miss / spacing + 0.03)])

    from_a, from_b = seen_from(a, b, misses_px[:, 0] / stroke_px), seen_from(b, a, misses_px[:, 1] / stroke_px)
    return np.stack([np.hstack([shared, from_a, from_b]), np.hstack([shared, from_b, from_a])], axis=1).astype(
        np.float32
    )
