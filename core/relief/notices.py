"""Errors that only heights, a neighbouring sheet or an earlier fix reveal.

They are counted apart from dangles and intersections."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from core.relief.slopes import NOBODY, SURE_FOLD_SAMPLES, Slopes
from core.relief.spread import Spread, disagreements
from core.topology.parts import Line, Mark
from core.topology.polylines import components, single_linkage
from models.arrays import Array, points_along

type NoticeType = Literal["contradiction", "spiral", "two_heights", "unlabelled", "seam", "misfit"]

# Two lines must disagree along this many samples: a glimpse through a gap is no contradiction.
LEAST_SAMPLES = 10
GROUP_STEPS = 6
LEAST_UNLABELLED_SAMPLES = 5
EXCUSED_STROKES = 12


class Notice(NamedTuple):
    type: NoticeType
    point: Array
    line: Line | None = None
    guesses: tuple[tuple[float, float], ...] = ()  # heights, with their chances

    @classmethod
    def on(cls, line: Line, notice_type: NoticeType, guesses: tuple[tuple[float, float], ...] = ()) -> Notice:
        return cls(notice_type, points_along(line.points, np.array([line.length_px / 2]))[0], line, guesses)


def contradictions(lines: Sequence[Line], slopes: Slopes, found: Spread) -> list[Notice]:
    """Where a line stops agreeing with its neighbours, which is where it is wrongly joined."""
    is_wrong, owners, others = disagreements(slopes, found), slopes.owners, slopes.owners[slopes.seen]
    pairs = (2 * owners[:, None] + (0, 1)) * len(lines) + others
    _, pair, counts = np.unique(pairs[is_wrong], return_inverse=True, return_counts=True)
    is_right = slopes.is_steady & ~is_wrong
    is_wrong[is_wrong] = counts[pair] >= LEAST_SAMPLES
    spirals = set(owners[(is_wrong & (others == owners[:, None])).any(axis=1)])

    turns = [tip for tip, samples_long in slopes.folds if samples_long >= SURE_FOLD_SAMPLES]
    for side in (0, 1):
        judged = np.flatnonzero(is_wrong[:, side] | is_right[:, side] & (others[:, side] != owners))
        is_turn = (np.diff(is_wrong[judged, side])) & (np.diff(owners[judged]) == 0)
        turns += ((judged[:-1] + judged[1:]) // 2)[is_turn].tolist()
    # Two lines that disagree all along have lost a contour between them.
    has_turn = np.isin(np.arange(len(lines)), owners[turns])
    is_unplaced = is_wrong & ~has_turn[owners, None] & ~has_turn[others] & (owners[:, None] <= others)
    turns += [int(np.median(np.nonzero(is_unplaced & (pairs == key))[0])) for key in np.unique(pairs[is_unplaced])]

    groups = single_linkage(slopes.points[turns], GROUP_STEPS * slopes.step_px)
    return [
        Notice("spiral" if owners[sample] in spirals else "contradiction", slopes.points[sample], lines[owners[sample]])
        for sample in [turns[index] for index in np.unique(groups, return_index=True)[1]]
    ]


def unlabelled(lines: Sequence[Line], slopes: Slopes, found: Spread, known: Collection[Line]) -> list[Notice]:
    """One for each patch of lines with no height, on its longest: a height typed there spreads."""
    is_blank, lengths = np.array([line not in known for line in lines]), np.bincount(slopes.owners)
    samples, sides = np.nonzero((slopes.seen != NOBODY) & slopes.is_steady)
    pairs = slopes.owners[np.column_stack([samples, slopes.seen[samples, sides]])]
    patches = components(len(lines), pairs[is_blank[pairs].all(axis=1)])
    order = np.argsort(-lengths)
    order = order[is_blank[order] & (lengths[order] >= LEAST_UNLABELLED_SAMPLES)]
    return [
        Notice.on(
            lines[index],
            "unlabelled",
            tuple(
                (float(v), float(c))
                for v, c in zip(found.options[index], found.chances[index], strict=True)
                if c > 0.02
            ),
        )
        for index in order[np.unique(patches[order], return_index=True)[1]].tolist()
    ]


def unexcused(notices: list[Notice], marks: Collection[Mark], stroke_px: float) -> list[Notice]:
    """Those that no operator has looked at and passed."""
    passed = KDTree(np.reshape([mark.points for mark in marks if mark.type == "passed"], (-1, 2)))
    areas = [mark.shape for mark in marks if mark.type == "area"]
    return [
        notice
        for notice in notices
        if passed.query(notice.point)[0] > EXCUSED_STROKES * stroke_px
        and not any(shapely.intersects_xy(area, *notice.point) for area in areas)
    ]
