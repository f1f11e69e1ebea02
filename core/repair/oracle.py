"""The right answers about repairs, on a sheet whose truth is known."""

import numpy as np
from scipy.spatial import KDTree

from core.repair.bridges import Bridges
from core.repair.ends import MIDDLE, NEAR, Ends, dot
from core.topology.graph import ContourGraph
from core.topology.parts import Line
from core.topology.polylines import Measured, mean_by
from models.arrays import Array, unit

NO_MATCH = -1
TRUE_END_STROKES = 6


class Oracle:
    def __init__(self, truth: ContourGraph, stroke_px: float) -> None:
        self.stroke_px, self.match_px = stroke_px, max(2.0, stroke_px)
        self.lines = truth.lines()
        measured = Measured([line.points for line in self.lines])
        self.points, self.owners = measured.every(0.5)
        self.tangents = unit(np.diff(self.points, axis=0, append=self.points[-1:]))
        is_last = np.diff(self.owners, append=-1) != 0
        self.tangents[is_last] = self.tangents[np.flatnonzero(is_last) - 1]
        self.index = KDTree(self.points)
        self.true_ends = KDTree(truth.positions(truth.free_ends()))

    def contour_at(self, points: Array, reach_px: float | None = None) -> Array:
        distances_px, nearest = self.index.query(points)
        return np.where(distances_px <= (reach_px or self.match_px), self.owners[nearest], NO_MATCH)

    def contour_of_tails(self, tails: Array) -> Array:
        """The contour that most of each tail lies on."""
        owners = self.contour_at(tails[:, 1 : MIDDLE + 2])
        votes = (owners[:, :, None] == owners[:, None]).mean(axis=2)
        winner = np.take_along_axis(owners, votes.argmax(axis=1)[:, None], axis=1)[:, 0]
        return np.where(votes.max(axis=1) > 0.6, winner, NO_MATCH)

    def right_bridges(self, bridges: Bridges) -> Array:
        tails = bridges.ends.tails[bridges.pairs]
        return self.right_paths(bridges.paths, tails[:, 0], tails[:, 1])

    def right_paths(self, paths: Array, first_tails: Array, last_tails: Array) -> Array:
        """A right bridge joins two parts of one contour, carries on along it, and stays near it."""
        contour = self.contour_of_tails(first_tails)
        is_same = (contour != NO_MATCH) & (contour == self.contour_of_tails(last_tails))
        distances_px, nearest = self.index.query(paths, k=48)
        lengths_px = np.hypot(*np.diff(paths, axis=1).T).sum(axis=0)
        slack_px = np.maximum(1.5 * self.stroke_px, 0.12 * lengths_px)[:, None, None]
        stays_near = (
            ((self.owners[nearest] == contour[:, None, None]) & (distances_px <= slack_px)).any(axis=2).all(axis=1)
        )
        arriving = np.sign(self._progress_px(first_tails[:, NEAR::-1]))
        leaving = np.sign(self._progress_px(last_tails[:, : NEAR + 1]))
        carries_on = (arriving == leaving) & (arriving * self._progress_px(paths) > -self.stroke_px)
        return np.asarray(is_same & stays_near & carries_on)

    def false_lines(self, lines: list[Line]) -> Array:
        points, owners = Measured([line.points for line in lines]).every(1)
        return mean_by(owners, self.contour_at(points) != NO_MATCH) < 0.5

    def true_stops(self, ends: Ends, has_right_bridge: Array) -> Array:
        """An intermediate contour may stop anywhere, so it is enough that nothing carries it on."""
        contour = self.contour_of_tails(ends.tails)
        is_intermediate = np.array([line.kind == "intermediate" for line in self.lines])[contour]
        is_near_end = self.true_ends.query(ends.points)[0] <= TRUE_END_STROKES * self.stroke_px
        return np.asarray((contour != NO_MATCH) & ~has_right_bridge & (is_near_end | is_intermediate))

    def _progress_px(self, paths: Array) -> Array:
        """How far each path advances in the direction of the contours under it."""
        nearest = self.index.query((paths[:, 1:] + paths[:, :-1]) / 2)[1]
        return np.asarray(dot(np.diff(paths, axis=1), self.tangents[nearest]).sum(axis=1))
