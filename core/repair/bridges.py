"""Possible bridges between free ends, and how likely each is to be right."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from core.repair.alongside import courses_alongside
from core.repair.bridge_features import bridge_features
from core.repair.company import company_features
from core.repair.ends import Ends, describe_ends
from core.repair.paths import PATH_POINTS, bridge_paths, drift
from core.repair.site import Site, crossing_pairs
from core.topology.parts import Node, Stretch, places_of
from core.topology.polylines import evenly_spaced
from models.arrays import Array, dot, unit

# A long number with its margins, or a stretch under a road.
REACH_STROKES = 55
# Rival ends count from a little further off than a bridge can reach.
CONTEXT_STROKES = 1.1 * REACH_STROKES
HAIRPIN_STROKES = 25
NEAREST_ENDS, CANDIDATES_PER_END = 28, 5


@dataclass
class Bridges:
    """None of them crosses a line."""

    ends: Ends
    pairs: Array  # rows of `ends`
    courses: list[Array]
    paths: Array  # the same, each with one number of points
    features: Array  # for each pair, seen from either end

    def nodes(self, row: int) -> tuple[Node, Node]:
        return self.ends.nodes[self.pairs[row, 0]], self.ends.nodes[self.pairs[row, 1]]

    def rows_by_node(self, sure: Array) -> dict[Node, list[int]]:
        """Surest first."""
        rows: dict[Node, list[int]] = {}
        for row in np.argsort(-sure).tolist():
            for node in self.nodes(row):
                rows.setdefault(node, []).append(row)
        return rows

    def stretch(self, row: int, confidence: float, is_automatic: bool) -> Stretch:
        return Stretch(self.courses[row], None, "automatic" if is_automatic else "operator", confidence)


def ends_around(site: Site, nodes: list[Node]) -> list[Node]:
    """Those that could be bridged to one of the nodes, or be its rival."""
    ends = site.loose_among(site.graph.nodes_near(nodes, reach_px := CONTEXT_STROKES * site.stroke_px))
    gaps_px, rows = KDTree(places_of(ends)).query(places_of(nodes), NEAREST_ENDS + 1)
    # A node with few ends in reach would otherwise be given those around another node.
    return [ends[row] for row in np.unique(rows[gaps_px <= reach_px])]


def find_bridges(site: Site, nodes: list[Node]) -> Bridges:
    ends = describe_ends(site, nodes)
    pairs = _plausible_pairs(ends, site.stroke_px)
    paths, misses_px = bridge_paths(site, ends, pairs)
    is_clear = ~site.is_blocked(list(paths))
    more_pairs, more_courses = courses_alongside(site, ends, pairs[is_clear])
    more_misses_px = drift(site.evidence, ends.points[more_pairs], ends.headings[more_pairs])[1]
    pairs, courses = np.vstack([pairs[is_clear], more_pairs]), [*paths[is_clear], *more_courses]
    paths, is_alongside = evenly_spaced(courses, PATH_POINTS), np.arange(len(pairs)) >= is_clear.sum()
    features = bridge_features(
        site.evidence, ends, pairs, paths, np.vstack([misses_px[is_clear], more_misses_px]), is_alongside
    )
    return Bridges(ends, pairs, courses, paths, features)


def confidences(site: Site, bridges: Bridges) -> Array:
    return np.asarray(expit(site.judges["match"].logits(with_company(site, bridges)).mean(axis=1)))


def with_company(site: Site, bridges: Bridges) -> Array:
    """Add to each bridge's features how it fits with the other bridges."""
    logits = site.judges["bridge"].logits(bridges.features).mean(axis=1)
    company = company_features(bridges.ends, bridges.pairs, bridges.paths, logits, site.stroke_px)
    return np.dstack([bridges.features, company])


def compatible(bridges: Bridges, rows: Array | list[int]) -> list[int]:
    """Take the rows in turn, leaving out those that share an end with one taken, or cross it."""
    conflicts: dict[int, set[int]] = {}
    for first, second in crossing_pairs([bridges.courses[row] for row in rows]):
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
    # One arm of a hairpin may be missing.
    is_facing |= (facing.sum(axis=0) > -0.15) & (gaps_px < HAIRPIN_STROKES * stroke_px)
    cost = np.where(is_facing, gaps_px * (2.3 - facing.sum(axis=0)), np.inf)
    best = np.argsort(cost, axis=1)[:, :CANDIDATES_PER_END]
    rows, ranks = np.nonzero(np.isfinite(np.take_along_axis(cost, best, axis=1)))
    return np.unique(np.sort(np.column_stack([rows, others[rows, best[rows, ranks]]]), axis=1), axis=0)
