"""Pairing the contours that end on either side of the seam between two sheets."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from models.arrays import Array, cross, dot, unit

# Sheets may be out of register by this much.
REACH_STROKES = 12
NEARBY_PAIRS = 9
# Once the shift is taken out, ends further apart than this across their course are different contours.
SAME_STROKES = 2


@dataclass
class SeamEnds:
    """In a common plane. Heights are in one unit, and NaN where unknown."""

    points: Array
    headings: Array
    heights: Array


class Seam(NamedTuple):
    pairs: Array
    shift: Array  # from the first sheet to the second


def match_ends(first: SeamEnds, second: SeamEnds, stroke_px: float) -> Seam:
    """1. Ends may pair if they face each other and their heights do not differ.
    2. The shift is the offset that most such pairs agree on.
    3. Pairs are then chosen jointly by their squared misses, which keeps them in order.
    4. That is done again with the shift of the nearest pairs, since paper shrinks unevenly.
    """
    offsets = second.points - first.points[:, None]
    facing = -dot(first.headings[:, None], second.headings)
    rises = np.abs(second.heights - first.heights[:, None])
    is_possible = (REACH_STROKES * stroke_px > np.hypot(*offsets.T).T) & (facing > -0.2) & ~(rises > 1e-3)
    if not is_possible.any():
        return Seam(np.empty((0, 2), int), np.zeros(2))
    votes, worth = offsets[is_possible], (np.maximum(facing, 0.1) ** 4 * (1 + 2 * (rises < 1e-3)))[is_possible]
    near = KDTree(votes).query_ball_point(votes, 0.8 * stroke_px)
    # Between equals, as on an even slope with no heights, the smaller shift wins.
    support = np.array([worth[rows].sum() for rows in near]) * np.exp(-0.03 * np.hypot(*votes.T) / stroke_px)
    shift = np.median(votes[near[support.argmax()]], axis=0)

    courses, shifts = unit(first.headings[:, None] - second.headings), np.tile(shift, (len(first.points), 1))
    for _ in range(2):
        misses = (offsets - shifts[:, None]) / stroke_px
        costs = cross(misses, courses) ** 2 + (dot(misses, courses) / 4) ** 2 + (1 - facing)
        # Two ends of one known height are the same contour from further off.
        costs = np.where(is_possible, costs / (1 + 3 * (rises < 1e-3)), np.inf).clip(max=SAME_STROKES**2)
        pairs = np.column_stack(linear_sum_assignment(costs))
        pairs = pairs[costs[tuple(pairs.T)] < SAME_STROKES**2]
        if len(pairs) > NEARBY_PAIRS:
            nearest = KDTree(first.points[pairs[:, 0]]).query(first.points, NEARBY_PAIRS)[1]
            shifts = np.median(offsets[tuple(pairs.T)][nearest], axis=1)
    return Seam(pairs, shift)
