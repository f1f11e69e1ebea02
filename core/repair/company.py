"""How a possible bridge fits with the others: those that compete with it, and those that run beside it."""

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from core.repair.ends import Ends
from core.repair.line_picture import NO_LINE
from core.repair.neighbours import RANKS, Neighbours
from core.topology.polylines import pair_keys
from models.arrays import Array

HOPELESS_LOGIT = -12.0
ROUNDS = 8
NEAREST_ENDS = 8
STRANDED_STROKES = np.array([3, 8, 20])


def company_features(ends: Ends, pairs: Array, paths: Array, logits: Array, stroke_px: float) -> Array:
    """For each pair, one row as seen from either end. `logits` say how each bridge looks on its own."""
    logits = logits.clip(HOPELESS_LOGIT, -HOPELESS_LOGIT).astype(float)
    at_first, at_last = _rivalries(pairs, logits)
    beliefs = expit(logits - np.log1p(at_last).sum(axis=1))
    shared = np.column_stack(
        [
            logits,
            _ally_features(ends.lines, ends.neighbours, pairs, beliefs),
            _ally_features(ends.lines, ends.neighbours_behind, pairs, beliefs),
            _stranded_features(ends.points / stroke_px, pairs, paths / stroke_px, beliefs),
        ]
    )
    rivals = np.log(np.dstack([at_first, at_first[:, ::-1], at_last, at_last[:, ::-1]]) + 0.01)
    return np.dstack([np.stack([shared, shared], axis=1), rivals]).astype(np.float32)


def _rivalries(pairs: Array, logits: Array) -> tuple[Array, Array]:
    """The odds of the other bridges that want each end, before and after belief propagation.

    It spreads along a bundle, so that the ends of a slanting cut pair off in order.
    """
    odds = np.exp(logits)[:, None]
    offers, rounds = np.hstack([odds, odds]), []
    for _ in range(ROUNDS):
        rounds.append(np.maximum(np.bincount(pairs.ravel(), offers.ravel())[pairs] - offers, 0))
        offers = odds / (1 + rounds[-1][:, ::-1])
    return rounds[0], rounds[-1]


def _ally_features(lines: Array, neighbours: Neighbours, pairs: Array, beliefs: Array) -> Array:
    """Whether the neighbours of one end are those of the other, in order, once their own gaps are bridged."""
    bridged = pair_keys(*lines[pairs].T)
    order = np.lexsort([-beliefs, bridged])
    here, there = neighbours.lines[pairs[:, 0], :, :, None], neighbours.lines[pairs[:, 1], ::-1, None]
    wanted = pair_keys(here, there)
    best = order[np.minimum(np.searchsorted(bridged[order], wanted), len(pairs) - 1)]
    same = np.where(here == there, here != NO_LINE, (bridged[best] == wanted) * beliefs[best])
    level = np.diagonal(same, axis1=2, axis2=3)
    slipped = (same * (1 - np.eye(RANKS))).max(axis=3) * (1 - level)
    nearness = 1 / (1 + np.arange(RANKS))
    by_side = level[..., 0], level @ nearness, (slipped * nearness).max(axis=2), slipped.sum(axis=2)
    return np.column_stack([np.sort(each, axis=1) for each in by_side])


def _stranded_features(points: Array, pairs: Array, paths: Array, beliefs: Array) -> Array:
    """How near the ends are that no bridge accounts for. A wrong join leaves one over. Lengths are in strokes."""
    unmatched = 1 - np.bincount(pairs.ravel(), np.repeat(beliefs, 2), len(points) + 1).clip(max=1)
    distances, rows = KDTree(points).query(paths[:, [0, paths.shape[1] // 2, -1]], NEAREST_ENDS)
    is_other = (rows[..., None] != pairs[:, None, None]).all(axis=3)
    felt = (unmatched[rows] * is_other)[..., None] * np.exp(-distances[..., None] / STRANDED_STROKES)
    return np.log(np.hstack([felt.sum(axis=2).max(axis=1), felt.max(axis=2).mean(axis=1)]) + 0.01)
