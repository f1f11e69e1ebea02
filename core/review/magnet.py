"""Tracing along the ink between two clicks."""

import numpy as np
from skimage.graph import route_through_array

from core.edits.picking import snapped
from core.problems import Refused
from core.review.desk import Desk
from core.review.inkwell import ink_window
from core.tracing.smoothing import smooth
from models.arrays import Array
from models.examples import centreline_mask

LONGEST_STEP_PX = 900
PAPER_COST = 40


def follow_ink(desk: Desk, start: Array, end: Array, reach_px: float) -> Array:
    """The cheapest path, where ink and probability are cheap and existing lines are dear."""
    clicks = np.stack([start, snapped(desk.graph, end, reach_px)])
    gap_px = float(np.hypot(*(clicks[1] - clicks[0])))
    if gap_px > LONGEST_STEP_PX:
        raise Refused("Click closer to the last point.")
    if gap_px < 3:
        return clicks
    window = ink_window(desk, clicks, min(0.6 * gap_px, 120) + 8 * desk.frame.stroke_px)
    centres = np.moveaxis(np.indices(window.ink.shape)[::-1], 0, 2) + 0.5 + window.corner
    pull = np.maximum(0.85 * window.ink, desk.site.evidence.probability(centres))
    pull = np.maximum(pull, 0.45 * window.darkness.clip(0, 1))  # a contour runs on under other ink
    is_taken = centreline_mask(window.ink.shape, window.lines, desk.frame.stroke_px + 2) > 0
    cost = 1 + PAPER_COST * (1 - pull) ** 2 + 3 * PAPER_COST * is_taken
    first, last = (clicks - window.corner).astype(int)[:, ::-1]
    path = np.array(route_through_array(cost, first, last)[0])[:, ::-1] + 0.5
    path = max(smooth([path], pull * 255), key=len) + window.corner
    path[[0, -1]] = clicks
    return np.asarray(path)
