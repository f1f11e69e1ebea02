"""Finding the edge of the map on its sheet."""

from bisect import bisect
from dataclasses import dataclass
from itertools import compress

import cv2
import numpy as np
import shapely

from core.scans.reader import Scan
from core.topology.polylines import Measured, to_shapes
from models.arrays import Array

OVERVIEW_PX = 1600
BLACK = 48
STEEPEST_SLOPE = 0.05
BANDS = 24
# The share of a side's length along which a neatline must be visible.
LEAST_COVERAGE = 0.7
# Shorter lines may be lettering or a legend's samples, so they do not show where the map is.
SUBSTANTIAL_STROKES = 60
# The share of the contours that may lie beyond one side: legends show a few.
MOST_LOST = 0.002
# How far to either side of a rule to look, as a share of the sheet.
STRIP_SHARE = 0.02


@dataclass(frozen=True)
class Overview:
    """A reduced scan in which hairlines stay dark."""

    darkest: Array
    lightest: Array
    cell_px: int


def find_neatline(scan: Scan, lines: list[Array], stroke_px: float) -> shapely.Polygon:
    """The outline of the mapped area, in pixels.

    1. Transparent parts, and black wedges that reach the edge of the file, are not map.
    2. On each side, the neatline is the innermost long straight rule with no contours beyond it.
    3. A rule that runs off the picture at both ends is a grid line of a cropped map, and no neatline.
    4. Nor is one beyond which the map goes on, with no contours.
    """
    overview = _overview(scan)
    outline = _paper(scan, overview)
    substantial = list(compress(lines, _is_substantial(to_shapes(lines), stroke_px)))
    if not substantial or min(overview.darkest.shape) < 8 * BANDS:
        return outline
    points = Measured(substantial).every(4 * stroke_px)[0] / overview.cell_px
    ink = cv2.morphologyEx(overview.darkest, cv2.MORPH_BLACKHAT, np.ones((9, 9), np.uint8))
    framed = outline
    for is_upright in (False, True):
        for is_far_side in (False, True):
            framed = framed.intersection(_inside_of_side(ink, points, is_upright, is_far_side, overview.cell_px))
    return _largest(framed)


def _is_substantial(shapes: Array, stroke_px: float) -> Array:
    corner_counts = shapely.get_num_coordinates(shapely.simplify(shapes, 1.5 * stroke_px, preserve_topology=False))
    return (shapely.length(shapes) > SUBSTANTIAL_STROKES * stroke_px) & (corner_counts > 2)


def _overview(scan: Scan) -> Overview:
    cell_px = max(1, round(max(scan.width, scan.height) / OVERVIEW_PX))
    kernel, middles = np.ones((cell_px, cell_px), np.uint8), slice(cell_px // 2, None, cell_px)
    darkest, lightest = [], []
    for _, strip in scan.strips(256 * cell_px):
        grey = cv2.cvtColor(strip, cv2.COLOR_RGB2GRAY)
        darkest.append(cv2.erode(grey, kernel)[middles, middles])
        lightest.append(cv2.dilate(grey, kernel)[middles, middles])
    return Overview(np.vstack(darkest), np.vstack(lightest), cell_px)


def _paper(scan: Scan, overview: Overview) -> shapely.Polygon:
    outline = shapely.box(0, 0, scan.width, scan.height)
    if min(overview.lightest.shape) < 8:
        return outline
    # The convex hull, so that a black village on the edge of the sheet takes no bite out of it.
    is_light = cv2.morphologyEx((overview.lightest > BLACK).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    for region, is_convex in ((is_light, True), (scan.opaque(is_light.shape).view(np.uint8), False)):
        borders = [b for b in cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0] if len(b) > 2]
        if not borders:
            continue
        largest_area = max(map(cv2.contourArea, borders))
        parts = [b[:, 0] + 0.5 for b in borders if cv2.contourArea(b) >= 0.001 * largest_area]
        area = shapely.union_all([shapely.make_valid(shapely.Polygon(part)) for part in parts])
        area = area.convex_hull if is_convex or len(parts) > 1 else area
        area = shapely.transform(area.simplify(1).buffer(0.5, join_style="mitre"), lambda xy: xy * overview.cell_px)
        if not area.buffer(3 * overview.cell_px, join_style="mitre").contains(outline):
            outline = _largest(outline.intersection(area))
    return outline


def _largest(shape: shapely.Geometry) -> shapely.Polygon:
    return shapely.Polygon(max(shapely.get_parts(shape), key=lambda part: part.area).exterior)


def _inside_of_side(ink: Array, points: Array, is_upright: bool, is_far_side: bool, cell_px: int) -> shapely.Polygon:
    """Turn the side to the top, find its rule, and turn what lies below the rule back."""
    if is_upright:
        ink, points = ink.T, points[:, ::-1]
    height, width = ink.shape
    if is_far_side:
        ink, points = ink[::-1], points * (1, -1) + (0, height)
    far = 2 * (height + width)
    rule = _top_rule(ink, points)
    if rule is None:
        rule = np.array([[0, -far], [width, -far]])
    slope = (rule[-1, 1] - rule[0, 1]) / (rule[-1, 0] - rule[0, 0])
    left, right = rule[0] - far * np.array([1, slope]), rule[-1] + far * np.array([1, slope])
    outline = np.vstack([left, rule, right, (right[0], far), (left[0], far)])
    if is_far_side:
        outline = outline * (1, -1) + (0, height)
    return shapely.Polygon((outline[:, ::-1] if is_upright else outline) * cell_px)


def _top_rule(ink: Array, points: Array) -> Array | None:
    height, width = ink.shape
    lowest = int(min(np.quantile(points[:, 1], MOST_LOST) + STEEPEST_SLOPE * width, height / 2))
    band_width = width // BANDS
    bands = ink[:lowest, : BANDS * band_width].reshape(lowest, BANDS, band_width)
    # A rule is dark nearly all along a band; lettering is not. Widening lets it lean within one.
    widened = cv2.dilate(bands.reshape(lowest, -1), np.ones((3, 1), np.uint8)).reshape(bands.shape)
    is_ruled = np.quantile(widened, 0.15, axis=2) > 14
    is_ruled = cv2.dilate(is_ruled.view(np.uint8), np.ones((3, 1), np.uint8)) > 0
    middles = (np.arange(BANDS) + 0.5) * band_width
    slopes = np.arange(-STEEPEST_SLOPE, STEEPEST_SLOPE, 2 / width)
    rows = (np.arange(lowest)[:, None, None] + slopes[:, None] * (middles - width / 2)).round().astype(int)
    on_rule = is_ruled[rows.clip(0, lowest - 1), np.arange(BANDS)] & (rows >= 0) & (rows < lowest)
    coverage = on_rule[..., BANDS // 6 : -BANDS // 6].mean(axis=2)
    is_peak = coverage >= cv2.dilate(coverage, np.ones((7, 15), np.uint8))
    darkness, points = bands.mean(axis=2), points[np.argsort(points[:, 1])]
    for row, slope in np.argwhere(is_peak & (coverage >= LEAST_COVERAGE))[::-1]:
        seen = on_rule[row, slope]
        rule = _fitted(darkness, rows[row, slope][seen], np.flatnonzero(seen), band_width)
        columns, depths = points[: bisect(points[:, 1], rule[:, 1].max())].T
        lost = np.count_nonzero(depths < np.interp(columns, *rule.T) - 2) / len(points)
        if lost <= MOST_LOST and not _runs_off_the_picture(ink, rule) and not _map_goes_on(ink, rule):
            return rule
    return None


def _map_goes_on(ink: Array, rule: Array) -> bool:
    """Whether the ground just beyond a rule is about as busy as that inside it, along most of its length."""
    columns, depth = np.arange(ink.shape[1] // BANDS * BANDS), np.arange(4, max(8, int(STRIP_SHARE * len(ink))))
    rows = np.interp(columns, *rule.T).astype(int)
    beyond, inside = (ink[(rows + sign * depth[:, None]).clip(0, len(ink) - 1), columns] > 14 for sign in (-1, 1))
    # A frame round the neatline is busy too, but with rules that run all along it.
    if beyond.mean(axis=1).max() > LEAST_COVERAGE:
        return False
    busy_beyond, busy_inside = (strip.reshape(len(depth), BANDS, -1).mean(axis=(0, 2)) for strip in (beyond, inside))
    return bool(np.mean(busy_beyond > 0.5 * busy_inside + 0.005) > LEAST_COVERAGE)


def _fitted(darkness: Array, rows: Array, bands: Array, band_width: int) -> Array:
    """A parabola through the darkest rows near a straight guess, since parallels and paper both curve."""
    nearby = (rows[:, None] + np.arange(-3, 4)).clip(0, len(darkness) - 1)
    darkest = nearby[np.arange(len(rows)), darkness[nearby, bands[:, None]].argmax(axis=1)]
    curve = np.polynomial.Polynomial.fit((bands + 0.5) * band_width, darkest + 0.5, 2)
    columns = np.linspace(0, BANDS * band_width, 9)
    return np.column_stack([columns, curve(columns)])


def _runs_off_the_picture(ink: Array, rule: Array) -> bool:
    reach = max(4, ink.shape[1] // 100)
    ends = [(rule[0, 1], ink[:, :reach]), (rule[-1, 1], ink[:, -reach:])]
    return all(np.median(end[max(int(row) - 3, 0) : max(int(row) + 4, 1)].max(axis=0)) > 14 for row, end in ends)
