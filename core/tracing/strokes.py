"""Measuring how wide contours are printed."""

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from core.scans.reader import Scan
from core.topology.polylines import Measured
from models.arrays import Array, unit
from models.ink import density

USUAL_STROKE_PX = 2.5
STEP_PX, STEPS = 0.2, 35
WINDOW_PX, WINDOWS = 256, 12


def across(points: Array, directions: Array, offsets_px: Array) -> Array:
    """For each point, a row of points on its normal."""
    return points[:, None] + (unit(directions)[:, ::-1] * (-1, 1))[:, None] * offsets_px[:, None]


def stroke_widths_px(image: Array, points: Array, directions: Array) -> Array:
    """At each point that has ink, the stroke's width where it is half as dark as at its middle."""
    x, y = np.moveaxis(across(points, directions, np.arange(-STEPS, STEPS + 1) * STEP_PX) - 0.5, 2, 0)
    profiles = map_coordinates(density(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)), [y, x], order=1, mode="nearest")
    half = (profiles[:, STEPS - 3 : STEPS + 4].max(axis=1) + profiles.min(axis=1)) / 2
    inked = profiles > half[:, None]
    steps = inked[:, STEPS:].cumprod(axis=1).sum(axis=1) + inked[:, STEPS - 1 :: -1].cumprod(axis=1).sum(axis=1)
    return np.asarray(steps[steps > 0] * STEP_PX)


def ordinary_width_px(widths_px: list[Array]) -> float:
    """A little below the median, since index contours are wider."""
    measured = np.concatenate([[], *widths_px])
    return max(1.0, float(np.quantile(measured, 0.4))) if len(measured) else USUAL_STROKE_PX


def stroke_under_lines(scan: Scan, lines: list[Array]) -> float:
    measured = Measured(lines)
    points = measured.every(9)[0]
    points, directions = points[:-1], np.diff(points, axis=0)
    is_usable = (
        (np.hypot(*directions.T) <= 9) & (points >= 0).all(axis=1) & (points < (scan.width, scan.height)).all(axis=1)
    )
    points, directions = points[is_usable], directions[is_usable]
    corners = (points // WINDOW_PX).astype(int) * WINDOW_PX
    widths_px = []
    for corner in np.unique(corners[:: len(corners) // WINDOWS + 1], axis=0):
        is_inside = (corners == corner).all(axis=1)
        image = scan.read(corner[0], corner[1], WINDOW_PX, WINDOW_PX)
        widths_px.append(stroke_widths_px(image, points[is_inside] - corner, directions[is_inside]))
    return ordinary_width_px(widths_px)
