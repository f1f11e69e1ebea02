"""A first look at samples of a sheet, to learn its contours' ink, width and spacing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from skimage.morphology import skeletonize

from core.problems import Problem
from core.relief.slopes import NOBODY, Slopes
from core.scans.reader import Scan
from core.tracing.evidence import Evidence
from core.tracing.segment import exact_scale, read_scaled, working_shape
from core.tracing.strokes import USUAL_STROKE_PX, across, ordinary_width_px, stroke_widths_px
from models.arrays import Array, dot
from models.ink import Ink, ink_samples, typical_ink
from models.prediction import STRIDE_PX, Predictor

SAMPLE_PX = 320
SAMPLES_PER_SIDE = 4
# A scan at 600 dpi is beyond the network until it is reduced to this, where its strokes are still this wide.
COARSE_SCALE, COARSE_STROKE_PX = 0.4, 1.8
SCALES = (0.25, 1 / 3, 0.4, 0.5, 2 / 3, 0.8, 1, 4 / 3, 1.6, 2)
# The smaller a sheet is made, the further the network sees past numbers and signs. But it needs strokes
# this wide, and the closest neighbours this far apart.
LEAST_STROKE_PX, LEAST_SPACING_PX = 2.2, 5.4
# Thinner strokes than this are the only ones worth the cost of enlarging.
THINNEST_STROKE_PX = 1.5
CLOSEST_SHARE = 0.03
FAR_LARGER = 1.4
SURE = 190
POINT_EVERY = 7
FEWEST_POINTS = 25
ACROSS_PX = np.arange(0, 40, 0.5)


@dataclass(frozen=True)
class Survey:
    scale: float
    stroke_px: float
    ink: Ink | None
    open_scale: float | None = None  # what would do where lines lie far apart, if that is much smaller


@dataclass
class Sample:
    """The contours that the network is sure of in one window, in working pixels."""

    image: Array
    evidence: Evidence
    points: Array

    def lines_met(self, side: int) -> Array:
        """For each point, at which steps of ACROSS_PX a walk to that side comes to another line."""
        on_line = (
            self.evidence.probability(across(self.points, self.evidence.flow(self.points), side * ACROSS_PX)) > 0.4
        )
        return np.asarray(on_line[:, 1:] & ~on_line[:, :-1])


def survey(
    scan: Scan, predict: Predictor, scale: float | None = None, ink_points: Sequence[Sequence[float]] = ()
) -> Survey:
    """`scale` and `ink_points`, which lie on contours, override what would be measured."""
    pointed = _pointed_ink(scan, np.array(ink_points)) if ink_points else None
    looked_at = exact_scale(scale or 1)
    samples = _look(scan, predict, looked_at, pointed)
    stroke_px = _stroke_px(samples) / looked_at
    if scale is None and (_count(samples) < FEWEST_POINTS * 10 or stroke_px > 4):
        coarse = _look(scan, predict, COARSE_SCALE, pointed)
        if _count(coarse) > FEWEST_POINTS and _stroke_px(coarse) > COARSE_STROKE_PX:
            samples, looked_at = coarse, COARSE_SCALE
            stroke_px = _stroke_px(samples) / looked_at
    if _count(samples) < FEWEST_POINTS:
        return Survey(exact_scale(scale or 1), USUAL_STROKE_PX / (scale or 1), pointed)

    chosen = exact_scale(scale) if scale else _scale_for(stroke_px, _close_spacing_px(samples) / looked_at)
    if scale is None and chosen > 1:
        # The closest lines ran together in the first look, so they were not among those measured.
        chosen = max(chosen, _scale_for(stroke_px, _close_spacing_px(_look(scan, predict, chosen, pointed)) / chosen))
    open_scale = _scale_for(stroke_px, np.inf)
    is_far_larger = scale is None and chosen > FAR_LARGER * open_scale
    return Survey(chosen, stroke_px, pointed or _ink(samples), open_scale if is_far_larger else None)


def scale_for_lines(lines: list[Array], stroke_px: float) -> float:
    """The scale that a survey would choose, for a sheet whose lines are known."""
    slopes = Slopes.of(lines, stroke_px)
    gaps_px = np.abs(dot(slopes.points[slopes.seen] - slopes.points[:, None], slopes.normals[:, None]))
    return _scale_for(stroke_px, np.quantile(np.where(slopes.seen == NOBODY, 1e3, gaps_px), CLOSEST_SHARE))


def _scale_for(stroke_px: float, close_spacing_px: float) -> float:
    for_stroke = min(LEAST_STROKE_PX / stroke_px, max(1, THINNEST_STROKE_PX / stroke_px))
    needed = max(for_stroke, LEAST_SPACING_PX / max(close_spacing_px, 1))
    return exact_scale(min(SCALES, key=lambda option: abs(np.log(option / needed))))


def _look(scan: Scan, predict: Predictor, scale: float, ink: Ink | None) -> list[Sample]:
    height, width = working_shape(scan, scale)
    samples = []
    for top, left in product(_sample_starts(height), _sample_starts(width)):
        image = read_scaled(scan, scale, left, top, min(SAMPLE_PX, width), min(SAMPLE_PX, height))
        (prediction,) = predict([image], ink, is_draft=True)
        points = np.argwhere(skeletonize(prediction.probability > 127) & (prediction.probability > SURE))
        samples.append(Sample(image, Evidence(prediction, 1, USUAL_STROKE_PX), points[::POINT_EVERY, ::-1] + 0.5))
    return samples


def _sample_starts(side_px: int) -> list[int]:
    count = int(np.clip(side_px // SAMPLE_PX, 1, SAMPLES_PER_SIDE))
    # Drawn in towards the middle, away from the collar.
    middles = side_px * (0.08 + 0.84 * (np.arange(count) + 0.5) / count)
    starts = np.clip(middles - SAMPLE_PX / 2, 0, max(side_px - SAMPLE_PX, 0))
    return [int(start) // STRIDE_PX * STRIDE_PX for start in starts]


def _count(samples: list[Sample]) -> int:
    return sum(len(sample.points) for sample in samples)


def _stroke_px(samples: list[Sample]) -> float:
    return ordinary_width_px([stroke_widths_px(s.image, s.points, s.evidence.flow(s.points)) for s in samples])


def _close_spacing_px(samples: list[Sample]) -> float:
    """The distance to the next contour on the steepest slopes."""
    met = np.concatenate([sample.lines_met(1) for sample in samples])
    spacings_px = np.where(met.any(axis=1), ACROSS_PX[met.argmax(axis=1)] + 1.3, ACROSS_PX[-1])
    return float(np.quantile(spacings_px, CLOSEST_SHARE))


def _ink(samples: list[Sample]) -> Ink:
    """Of the lines that run in bundles, if there are enough. A lone line may be a road in contour brown."""
    paper, stroke = map(np.concatenate, zip(*(ink_samples(each.image, each.points) for each in samples), strict=True))
    neighbours = np.concatenate([np.hstack([each.lines_met(1), each.lines_met(-1)]).sum(axis=1) for each in samples])
    is_used = neighbours >= (2 if np.count_nonzero(neighbours >= 2) >= 2 * FEWEST_POINTS else 0)
    return typical_ink(paper[is_used], stroke[is_used])


def _pointed_ink(scan: Scan, points: Array) -> Ink:
    """The ink of the strongest stroke within a few pixels of each point."""
    reach_px, side_px = 3, 32
    papers, strokes = [], []
    for point in points:
        if not (0 <= point[0] < scan.width and 0 <= point[1] < scan.height):
            raise Problem(f"The ink point {point[0]:g},{point[1]:g} lies outside {scan.path.name}.")
        left, top = corner = np.maximum(point.astype(int) - side_px // 2, 0)
        nearby = np.argwhere(np.ones((2 * reach_px + 1,) * 2)) - reach_px + point - corner
        paper, stroke = ink_samples(scan.read(left, top, side_px, side_px), nearby)
        darkest = np.argsort(stroke.sum(axis=1))[-2 * reach_px :]
        papers.append(paper[darkest])
        strokes.append(stroke[darkest])
    return typical_ink(np.concatenate(papers), np.concatenate(strokes))
