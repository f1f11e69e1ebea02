"""From votes to heights, on ground that has one interval."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from core.relief.levels import LevelTree
from core.relief.slopes import NOBODY, Facings, Slopes
from core.relief.votes import Ladder, Votes
from models.arrays import Array

USUAL_INTERVALS = (0.1, 0.2, 0.25, 0.5, 1, 2, 2.5, 3, 4, 5, 8, 10, 15, 20, 25, 30, 40, 50, 80, 100, 200, 250, 500)
INDEX_PERIODS = (5, 4, 10, None)
MOST_INTERVALS_TRIED = 8
# Below this probability a height, or an interval, stays unknown.
SURE = 0.97
ROUNDS = 3


@dataclass
class Spread:
    """One row per line."""

    interval: float | None
    options: Array  # the two likeliest heights
    chances: Array  # theirs; zero if the interval is unknown
    bands: Array  # the lowest height of the ground on either side, in one consistent guess


def spread(slopes: Slopes, votes: Votes, interval: float | None) -> Spread:
    """1. Find the interval and the period of index contours that explain the votes best.
    2. Infer the levels over the tree of strongest facings.
    3. Let the lines that are then certain speak to the others over the facings that the tree left out.
    """
    tree = LevelTree(len(votes.is_index), Facings.of(slopes))
    ladder, period, is_settled = _best_ladder(tree, votes, interval)
    scores, facings = votes.scores(ladder, period), tree.facings
    is_unheard = ~np.isin(np.arange(len(facings.lines)), tree.rows) & ~facings.is_glimpse
    for _ in range(ROUNDS):
        chances, states = tree.infer(scores)
        is_sure = (chances.max(axis=(1, 2)) >= SURE)[facings.lines]
        rows = np.flatnonzero(is_unheard & (is_sure.sum(axis=1) == 1))
        if not len(rows):
            break
        is_unheard[rows], sender = False, is_sure[rows].argmax(axis=1)
        said = tree.message(np.log(chances[facings.lines[rows, sender]] + np.float32(1e-12)), rows, sender)
        np.add.at(scores, facings.lines[rows, 1 - sender], said)

    by_level = chances.sum(axis=1)
    best = np.argsort(-by_level, axis=1)[:, :2]
    uphill, levels = states.T
    bands = ladder.heights[(levels[:, None] - (uphill[:, None] != (0, 1))) % ladder.count]
    sureness = np.take_along_axis(by_level, best, axis=1) * is_settled
    return Spread(ladder.interval if is_settled else None, ladder.heights[best], sureness, bands)


def disagreements(slopes: Slopes, found: Spread) -> Array:
    """For each side of each sample, whether the line across a steady slope puts that ground in another band."""
    across = found.bands[slopes.owners[slopes.seen], slopes.seen_side]
    return (slopes.seen != NOBODY) & slopes.is_steady & (found.bands[slopes.owners] != across)


def _best_ladder(tree: LevelTree, votes: Votes, interval: float | None) -> tuple[Ladder, int | None, bool]:
    values = votes.values if len(votes.values) else np.array([value for *_, value in votes.spots])
    if not len(values):
        return Ladder(interval or 1, 0, 60), None, False

    def likelihood(ladder: Ladder, period: int | None) -> float:
        return tree.likelihood(votes.scores(ladder, period))

    ladders = [Ladder.around(values, step) for step in ([interval] if interval else _possible_intervals(values))]
    plain = np.array([likelihood(ladder, None) for ladder in ladders])
    rivals = [ladders[index] for index in np.argsort(-plain) if plain[index] > plain.max() - 12]
    period = max(INDEX_PERIODS, key=lambda period: likelihood(rivals[0], period))
    chances = softmax([likelihood(ladder, period) for ladder in rivals]) if len(rivals) > 1 else np.ones(1)
    is_compared = bool(interval) or len(np.unique(values)) > 1
    return rivals[chances.argmax()], period, is_compared and bool(chances.max() >= SURE)


def _possible_intervals(values: Array) -> list[float]:
    """The largest usual ones that most of the values are multiples of."""
    shares = np.array([np.isclose(values / step, np.round(values / step), rtol=0).mean() for step in USUAL_INTERVALS])
    return np.array(USUAL_INTERVALS, float)[shares >= 0.6 * shares.max()][-MOST_INTERVALS_TRIED:].tolist()
