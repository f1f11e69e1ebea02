"""Which contour faces which, across the ground between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.ndimage import uniform_filter1d
from scipy.spatial import Delaunay, KDTree
from scipy.special import expit

from core.topology.polylines import Measured, pair_keys
from models.arrays import Array, cross, dot, true_runs, unit

STEP_STROKES = 4
NOBODY = -1
# Cosines: of a sight line to a contour's normal, and between two contours that run side by side.
SQUARE_ON, PARALLEL = 0.5, 0.9
STEADY_RATIO = 1.45
FOLD_WINDOW, SURE_FOLD_SAMPLES = 11, 50
# A logistic fit on generated terrain: a constant, then the weights of the features in `Facings.of`.
STEP_WEIGHTS = np.array([0.44, 1.16, -0.6, 1.51, 1.04])
SUREST_STEP = 0.997
GLIMPSE_BREAK_CHANCE, GLIMPSE_SHARE = 0.2, 0.15


@dataclass
class Slopes:
    """Samples along the contours. Side 0 of a sample is where its normal points, and side 1 the other way."""

    points: Array
    owners: Array
    normals: Array
    seen: Array  # for each side, the sample across the ground, or NOBODY
    seen_side: Array
    is_steady: Array  # for each side: parallel, and as far apart as the next pair along the slope
    step_px: float

    @classmethod
    def of(cls, lines: Sequence[Array], stroke_px: float) -> Slopes:
        measured, step_px = Measured(lines), STEP_STROKES * stroke_px
        _, owners = measured.every(step_px)
        counts = np.bincount(owners, minlength=len(lines))
        rank = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
        along = (rank + 0.5) * (measured.lengths / counts)[owners]
        points = measured.at(owners, along)
        normals = unit(measured.at(owners, along + stroke_px) - measured.at(owners, along - stroke_px))[:, ::-1] * (
            -1,
            1,
        )
        seen = _sightings(points, normals, owners)
        sights = points[seen] - points[:, None]
        seen_side = (dot(sights, normals[seen]) > 0).astype(int)
        gaps = np.where(seen == NOBODY, np.nan, np.abs(dot(sights, normals[:, None])))
        is_like = [
            np.abs(np.log(gaps / other)) < np.log(STEADY_RATIO) for other in (gaps[:, ::-1], gaps[seen, 1 - seen_side])
        ]
        is_parallel = np.abs(cross(normals[seen], normals[:, None])) < np.sqrt(1 - PARALLEL**2)
        return cls(points, owners, normals, seen, seen_side, is_parallel & (is_like[0] | is_like[1]), step_px)

    @cached_property
    def index(self) -> KDTree:
        return KDTree(self.points, balanced_tree=False)

    @cached_property
    def folds(self) -> list[tuple[int, int]]:
        """Where a line doubles back and runs beside itself as evenly as the slope round it: the tip, and for how long.

        A valley or a spur widens. Two neighbouring contours that were joined to each other do not.
        """
        is_fold = self.is_steady & (self.owners[self.seen] == self.owners[:, None]) & (self.seen_side == (0, 1))
        folds = []
        for side in (0, 1):
            for run in true_runs(uniform_filter1d(is_fold[:, side].astype(float), FOLD_WINDOW) > 0.55):
                samples = run.start + np.flatnonzero(is_fold[run, side])
                if len(samples) >= FOLD_WINDOW:
                    turn = samples[np.abs(self.seen[samples, side] - samples).argmin()]
                    folds.append(((turn + self.seen[turn, side]) // 2, len(samples)))
        return folds

    def nearest(self, points: Array) -> tuple[Array, Array]:
        """The nearest sample to each point, and the side of it that the point is on."""
        samples = self.index.query(points)[1]
        return samples, (dot(points - self.points[samples], self.normals[samples]) < 0).astype(int)


def _sightings(points: Array, normals: Array, owners: Array) -> Array:
    """Of each sample's Delaunay neighbours on either side, the one most squarely across."""
    seen = np.full((len(points), 2), NOBODY)
    if len(points) < 4 or np.linalg.matrix_rank(points - points[0], 1e-3) < 2:
        return seen
    starts, others = Delaunay(points - points.mean(axis=0)).vertex_neighbor_vertices
    samples = np.repeat(np.arange(len(points)), np.diff(starts))
    sights = unit(points[others] - points[samples])
    here, there = dot(sights, normals[samples]), dot(sights, normals[others])
    rows = np.flatnonzero(np.minimum(np.abs(here), np.abs(there)) > SQUARE_ON)
    # In a tight bundle a contour's own segment may be no edge, and then some edges cross it.
    is_cut = np.r_[np.diff(owners) == 0, False]
    is_cut[samples[others == samples + 1]] = False
    is_beside = np.bincount(samples, (is_cut | np.roll(is_cut, 1))[others], len(points)) > 0
    suspects, cuts = rows[is_beside[samples[rows]] & is_beside[others[rows]]], np.flatnonzero(is_cut)
    edges, segments = (
        shapely.linestrings(points[np.column_stack(ends)])
        for ends in ((samples[suspects], others[suspects]), (cuts, cuts + 1))
    )
    rows = rows[~np.isin(rows, suspects[shapely.STRtree(segments).query(edges, "crosses")[0]], kind="table")]
    rows = rows[np.argsort(np.abs(here[rows]))]  # the last to be written stays
    seen[samples[rows], (here[rows] < 0).astype(int)] = others[rows]
    return seen


@dataclass
class Facings:
    """Pairs of line sides that border on the same ground."""

    lines: Array
    sides: Array
    weights: Array
    features: Array
    break_chances: Array  # that a contour is missing between them, or that one of them is wrongly joined

    @classmethod
    def of(cls, slopes: Slopes) -> Facings:
        samples, sides = np.nonzero(slopes.seen != NOBODY)
        here = 2 * slopes.owners[samples] + sides
        there = 2 * slopes.owners[slopes.seen[samples, sides]] + slopes.seen_side[samples, sides]
        is_other = here // 2 != there // 2
        here, there, is_steady = here[is_other], there[is_other], slopes.is_steady[samples, sides][is_other]
        keys, pair = np.unique(pair_keys(here, there), return_inverse=True)
        ends = np.column_stack([keys >> 32, keys & 0xFFFFFFFF])
        counts, steady = np.bincount(pair) / 2, np.bincount(pair, is_steady) / 2
        shares = np.sort(np.minimum(counts[:, None] / np.bincount(np.r_[here, there])[ends] * 2, 1), axis=1)
        features = np.column_stack([np.ones(len(keys)), np.log1p(steady), np.log1p(counts - steady), shares])
        weights = steady + 0.2 * (counts - steady)
        # Two lines that see only each other leave no room for a mistake.
        doubts = 0.0003 + 0.004 * (1 - shares[:, 0]) + 0.5 / (1 + weights) ** 2
        folded = np.zeros(slopes.owners.max(initial=0) + 1)
        for tip, samples_long in slopes.folds:
            line = int(slopes.owners[tip])
            folded[line] = max(folded[line], min(samples_long / SURE_FOLD_SAMPLES, 1))
        doubts += 0.2 * folded[ends // 2].max(axis=1, initial=0) ** 3
        return cls(ends // 2, ends % 2, weights, features, doubts)

    @cached_property
    def step_chances(self) -> Array:
        """That the two differ by an interval, and do not face each other over a ridge or a valley."""
        return np.minimum(expit(self.features @ STEP_WEIGHTS), SUREST_STEP)

    @property
    def is_glimpse(self) -> Array:
        """Flimsy, or slight beside what both sides mainly face: so distant lines see each other past loose ends."""
        sides = 2 * self.lines + self.sides
        heaviest = np.zeros(sides.max(initial=0) + 1)
        np.maximum.at(heaviest, sides, self.weights[:, None])
        is_slight = self.weights < GLIMPSE_SHARE * heaviest[sides].min(axis=1)
        return np.asarray(is_slight | (self.break_chances >= GLIMPSE_BREAK_CHANCE))
