"""Exact inference of the contours' levels over the strongest tree of facings.

A line's state is its uphill side and its level, a whole number of intervals. The ground on its uphill side
is in the band of the same number, and that on its downhill side in the band below. Facing sides share a band.
Scores are logarithms, shaped (line, uphill side, level). Levels wrap round, so that no slope is forced to
turn back at the end of their range.
"""

import numpy as np
from scipy.ndimage import convolve1d
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree
from scipy.special import logsumexp

from core.relief.slopes import Facings
from core.topology.polylines import components
from models.arrays import Array

# Of the facings that break, the shares that are off by so many bands; the rest may be off by any number.
MISS_SHARES = np.array([0.15, 0.3, 0, 0.3, 0.15], np.float32)


class LevelTree:
    def __init__(self, line_count: int, facings: Facings) -> None:
        self.facings = facings
        self.rows = _strongest_tree(line_count, facings)
        pairs = facings.lines[self.rows]
        self.roots = np.unique(components(line_count, pairs), return_index=True)[1]
        links = coo_array((np.ones(len(pairs)), tuple(pairs.T.astype(np.int32))), shape=(line_count, line_count))
        depths = dijkstra(links, directed=False, indices=self.roots, min_only=True)[pairs]
        # For each depth, its facings, and which of their two lines is the child.
        self.tiers = [
            (self.rows[is_here], depths[is_here].argmax(axis=1))
            for depth in range(1, int(depths.max(initial=0)) + 1)
            for is_here in [depths.max(axis=1) == depth]
        ]

    def likelihood(self, scores: Array) -> float:
        gathered = self._gather(scores)[0][self.roots]
        states = gathered.shape[1] * gathered.shape[2]
        return float(logsumexp(gathered, axis=(1, 2), b=1 / states).sum())

    def infer(self, scores: Array) -> tuple[Array, Array]:
        """Return each state's probability, and one likely state for each line that fits its neighbours'."""
        beliefs, messages = self._gather(scores)
        chosen = np.zeros(len(scores), int)
        chosen[self.roots] = beliefs[self.roots].reshape(len(self.roots), -1).argmax(axis=1)
        for (rows, child), upward in zip(self.tiers, messages, strict=True):
            children, parents = self.facings.lines[rows, child], self.facings.lines[rows, 1 - child]
            fixed = np.full((len(rows), scores[0].size), -np.inf, np.float32)
            fixed[np.arange(len(rows)), chosen[parents]] = 0
            given = beliefs[children] + self.message(fixed.reshape(upward.shape), rows, 1 - child)
            chosen[children] = given.reshape(len(rows), -1).argmax(axis=1)
            beliefs[children] += self.message(beliefs[parents] - upward, rows, 1 - child)
        chances = np.exp(beliefs - beliefs.max(axis=(1, 2), keepdims=True))
        return chances / chances.sum(axis=(1, 2), keepdims=True), np.column_stack(np.divmod(chosen, scores.shape[2]))

    def message(self, scores: Array, rows: Array, sender: Array) -> Array:
        """What the scores of one line of each facing say about the other."""
        facings, each = self.facings, np.arange(len(rows))
        near, far = facings.sides[rows, sender], facings.sides[rows, 1 - sender]
        peaks = scores.max(axis=(1, 2), keepdims=True)
        chances = np.exp(scores - peaks)
        below, above = chances[each, near], np.roll(chances[each, 1 - near], -1, axis=1)
        steps = facings.step_chances[rows, None].astype(np.float32)
        bands = np.stack([steps * above + (1 - steps) * below, steps * below + (1 - steps) * above], axis=1)
        breaks = facings.break_chances[rows, None, None].astype(np.float32)
        missed = convolve1d(bands, MISS_SHARES, mode="wrap")
        bands += breaks * (missed + (1 - MISS_SHARES.sum()) * bands.mean(axis=(1, 2), keepdims=True) - bands)
        result = np.empty_like(scores)
        result[each, far], result[each, 1 - far] = bands[:, 0], np.roll(bands[:, 1], 1, axis=1)
        return np.log(result) + peaks

    def _gather(self, scores: Array) -> tuple[Array, list[Array]]:
        gathered, messages = scores.copy(), []
        for rows, child in reversed(self.tiers):
            messages.append(self.message(gathered[self.facings.lines[rows, child]], rows, child))
            for parent, message in zip(self.facings.lines[rows, 1 - child].tolist(), messages[-1], strict=True):
                gathered[parent] += message
        return gathered, messages[::-1]


def _strongest_tree(line_count: int, facings: Facings) -> Array:
    """Rows of the facings. Each goes by its rank, so that the tree's weights say which were taken."""
    order = np.argsort(-facings.weights, kind="stable")
    ranks = np.unique(facings.lines[order], axis=0, return_index=True)[1]
    pairs = facings.lines[order[ranks]].astype(np.int32)
    tree = minimum_spanning_tree(coo_array((ranks + 1.0, tuple(pairs.T)), shape=(line_count, line_count)))
    return order[tree.data.astype(int) - 1]
