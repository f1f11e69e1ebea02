"""The right answers about repairs, on a sheet whose truth is known.

Answers are 1 for yes, 0 for no, and NaN where the truth itself cannot tell.
"""

import numpy as np
from scipy.spatial import KDTree

from core.repair.bridges import Bridges
from core.repair.ends import FAR, NEAR, Ends
from core.topology.graph import ContourGraph
from core.topology.parts import Line
from core.topology.polylines import Measured, mean_by, path_lengths
from models.arrays import Array, dot, resample, true_runs, unit

OFF_CONTOUR, UNCLEAR = -1, -2
TRUE_END_STROKES = 6
SHORT_STROKES = 18
SCRAP_STROKES, KEPT_STROKES = 30, 15
# Puts each level on a floor of its own, out of reach of the others.
FLOOR_PX = 1e4


class Oracle:
    def __init__(self, truth: ContourGraph, stroke_px: float) -> None:
        self.stroke_px, self.match_px = stroke_px, max(2.5, 1.2 * stroke_px)
        lines = truth.lines()
        self.points, owners = Measured([line.points for line in lines]).every(1)
        self.levels = np.unique([line.attributes["elevation"] for line in lines], return_inverse=True)[1][owners]
        self.is_intermediate = np.array([line.kind == "intermediate" for line in lines])[owners]
        self.tangents = unit(np.diff(self.points, axis=0, append=self.points[-1:]))
        is_last = np.diff(owners, append=-1) != 0
        self.tangents[is_last] = self.tangents[np.flatnonzero(is_last) - 1]
        self.index = KDTree(self.points, balanced_tree=False)
        self.floors = KDTree(_on_floors(self.points, self.levels), balanced_tree=False)
        self.true_ends = KDTree(truth.positions(truth.free_ends()))

    def level_at(self, points: Array) -> Array:
        distances_px, nearest = self.index.query(points)
        return np.where(distances_px <= self.match_px, self.levels[nearest], OFF_CONTOUR)

    def level_of_tails(self, tails: Array) -> Array:
        """The level that most of each tail lies on."""
        levels = self.level_at(tails[:, NEAR - 1 : FAR + 2])
        votes = (levels[:, :, None] == levels[:, None]).mean(axis=2)
        winner = np.take_along_axis(levels, votes.argmax(axis=1)[:, None], axis=1)[:, 0]
        return np.where(votes.max(axis=1) > 0.7, winner, UNCLEAR)

    def right_bridges(self, bridges: Bridges) -> Array:
        tails = bridges.ends.tails[bridges.pairs]
        return self.right_paths(bridges.paths, tails[:, 0], tails[:, 1])

    def right_paths(self, paths: Array, first_tails: Array, last_tails: Array) -> Array:
        """A right bridge joins two lines of one level, carries on along their contour, and stays near it."""
        level, other = self.level_of_tails(first_tails), self.level_of_tails(last_tails)
        lengths_px, stays_near = path_lengths(paths), self._stays_near(paths, level)
        arriving = np.sign(self._progress_px(first_tails[:, FAR - 1 :: -1], level))
        leaving = np.sign(self._progress_px(last_tails[:, :FAR], level))
        carries_on = (arriving == leaving) & (arriving * self._progress_px(paths, level) > -2 * self.stroke_px)
        is_same = (level >= 0) & (level == other) & carries_on
        is_unclear = (np.minimum(level, other) == UNCLEAR) & (level != OFF_CONTOUR) & (other != OFF_CONTOUR)
        is_unclear &= ~self._is_elsewhere(paths, np.maximum(level, other))
        # Over a house or a stream that the truth leaves blank, a short bridge is neither right nor wrong.
        is_unclear |= is_same & ~stays_near & (lengths_px < SHORT_STROKES * self.stroke_px)
        return np.where(is_unclear, np.nan, is_same & stays_near)

    def right_run_outs(self, paths: Array, tails: Array) -> Array:
        """A right one starts on a contour, and stays near it."""
        level = self.level_of_tails(tails)
        return np.where(level == UNCLEAR, np.nan, (level >= 0) & self._stays_near(paths, level))

    def false_lines(self, lines: list[Line]) -> Array:
        points, owners = Measured([line.points for line in lines]).every(1)
        distances_px, nearest = self.index.query(points)
        # A road lies on a contour wherever it crosses one, but does not run along it.
        is_along = np.abs(dot(unit(np.diff(points, axis=0, append=points[-1:])), self.tangents[nearest])) > 0.8
        share = mean_by(owners, (distances_px <= 0.7 * self.match_px) & (is_along | (np.diff(owners, append=-1) != 0)))
        return np.where((share > 0.45) & (share < 0.8), np.nan, share <= 0.45)

    def needless_lines(self, lines: list[Line]) -> Array:
        """A scrap that lies only partly on a contour is better deleted. A long line is worth keeping where it does."""
        is_needless = self.false_lines(lines) != 0
        for row in np.flatnonzero(is_needless):
            if lines[row].length_px >= SCRAP_STROKES * self.stroke_px:
                is_needless[row] = self.stray_px(lines[row].points) is None
        return np.asarray(is_needless, float)

    def stray_px(self, points: Array) -> float | None:
        """How far a line goes before it keeps to one contour. None if it never does."""
        levels = self.level_at(resample(points, self.stroke_px))
        runs = [run for level in set(levels.tolist()) - {OFF_CONTOUR} for run in true_runs(levels == level)]
        return min((run.start * self.stroke_px for run in runs if run.stop - run.start >= KEPT_STROKES), default=None)

    def true_stops(self, ends: Ends, has_right_bridge: Array) -> Array:
        """Dashes fade out, so an intermediate contour's end is true from further off."""
        is_intermediate = self.is_intermediate[self.index.query(ends.tails[:, NEAR])[1]]
        is_near_end = self.true_ends.query(ends.points)[0] <= TRUE_END_STROKES * self.stroke_px * (
            1 + 3 * is_intermediate
        )
        return np.asarray(is_near_end & ~has_right_bridge & (self.level_of_tails(ends.tails) >= 0), float)

    def _stays_near(self, paths: Array, level: Array) -> Array:
        strays_px = self._on_floor(paths, level)[0].max(axis=1, initial=0)
        return np.asarray(strays_px <= np.maximum(2.5 * self.stroke_px, 0.25 * path_lengths(paths)))

    def _is_elsewhere(self, paths: Array, level: Array) -> Array:
        return (level >= 0) & (self._on_floor(paths[:, [0, -1]], level)[0].max(axis=1) > 2 * self.match_px)

    def _on_floor(self, paths: Array, level: Array) -> tuple[Array, Array]:
        floor = np.broadcast_to(np.maximum(level, 0)[:, None, None] * FLOOR_PX, (*paths.shape[:2], 1))
        distances_px, nearest = self.floors.query(np.dstack([paths, floor]))
        return distances_px, nearest

    def _progress_px(self, paths: Array, level: Array) -> Array:
        """How far each path advances in the direction of its contour."""
        nearest = self._on_floor((paths[:, 1:] + paths[:, :-1]) / 2, level)[1]
        return np.asarray(dot(np.diff(paths, axis=1), self.tangents[nearest]).sum(axis=1))


def _on_floors(points: Array, levels: Array) -> Array:
    return np.column_stack([points, levels * FLOOR_PX])
