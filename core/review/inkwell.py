"""Where the contours' own ink lies in a part of a sheet, whatever the network thought."""

from typing import NamedTuple

import cv2
import numpy as np

from core.review.desk import Desk
from core.scans.display import read_view
from core.topology.polylines import Measured
from models.arrays import Array, values_at
from models.ink import density

# How far a stroke's hue may be from the contours' and still count, as a share of its darkness.
HUE_TOLERANCE = 0.17


class InkWindow(NamedTuple):
    corner: Array
    ink: Array  # about 1 on a contour's stroke, and 0 on paper or on ink of another hue
    darkness: Array  # the same, for ink of any hue
    lines: list[Array]  # those that come near, from the corner


def ink_window(desk: Desk, points: Array, margin_px: float) -> InkWindow:
    """The window round some points. The lines that are already there show what the ink is."""
    corner = np.floor(points.min(axis=0) - margin_px).astype(int)
    width, height = np.ceil(points.max(axis=0) + margin_px).astype(int) - corner
    image = read_view(desk.sheet.display_path, corner[0], corner[1], (height, width))
    side = 2 * round(2 * desk.frame.stroke_px) + 1
    strokes = density(image) - density(cv2.morphologyEx(image, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8)))
    strokes = cv2.GaussianBlur(strokes, (0, 0), desk.frame.stroke_px / 4)

    lines = [desk.graph.stretches[key].points - corner for key in desk.graph.ids_near(points, margin_px)]
    on_lines = Measured(lines).every(3)[0]
    on_lines = on_lines[((on_lines > 0) & (on_lines < (width, height))).all(axis=1)]
    # With no line in sight, the operator's own clicks are the only sample.
    samples = values_at(strokes, on_lines if len(on_lines) > 30 else points - corner)
    typical = np.maximum(np.median(samples, axis=0), 0.03)
    darkness = strokes @ typical / (typical @ typical)
    off_hue = np.linalg.norm(strokes - darkness[..., None] * typical, axis=2) / np.linalg.norm(typical)
    is_like = np.exp(-((off_hue / (HUE_TOLERANCE * np.maximum(darkness, 0.6))) ** 2) / 2)
    return InkWindow(corner, np.clip(darkness, 0, 1) * is_like, darkness, lines)
