"""Where the network is unsure of its answer."""

import cv2
import numpy as np

from models.arrays import Array
from models.prediction import NUMBER, STRIDE_PX, Prediction
from models.spans import Span

UNSURE, SURE = 45, 190
IN_NUMBER = 60
# How far a window reaches beyond the doubt, in cells of one stride.
CONTEXT_CELLS = 3
# Windows that would cover more of a picture than this give way to the whole of it.
WHOLE_SHARE = 0.75


def is_half_seen(probability: Array) -> Array:
    """The pixels that might be a line, and are not just the flank of a sure one."""
    return np.asarray((probability > UNSURE) & (cv2.dilate(probability, np.ones((5, 5), np.uint8)) < SURE))


def doubtful_windows(prediction: Prediction) -> list[tuple[Span, Span]]:
    """The rows and columns of each place that is worth the network's second stage."""
    probability, (height, width) = prediction.probability, prediction.probability.shape
    # A printed number is always a blur, and repair knows what to do with it.
    in_number = cv2.resize(prediction.details[..., NUMBER], (width, height), interpolation=cv2.INTER_NEAREST)
    is_doubtful = is_half_seen(probability) & (in_number <= IN_NUMBER)
    cells = is_doubtful.reshape(-1, STRIDE_PX, width // STRIDE_PX, STRIDE_PX).any(axis=1).any(axis=2)
    with_context = cv2.dilate(cells.view(np.uint8), np.ones((2 * CONTEXT_CELLS + 1,) * 2, np.uint8))
    boxes = (cv2.connectedComponentsWithStats(with_context, connectivity=4)[2][1:, :4] * STRIDE_PX).tolist()
    if sum(columns * rows for *_, columns, rows in boxes) > WHOLE_SHARE * probability.size:
        boxes = [[0, 0, width, height]]
    # A larger window has more context, so it has the last word where two overlap.
    boxes.sort(key=lambda box: box[2] * box[3])
    return [(_span(top, rows, height), _span(left, columns, width)) for left, top, columns, rows in boxes]


def _span(start: int, size: int, side_px: int) -> Span:
    """The answer is poor along a cut."""
    stop = start + size
    return Span(start, size, start + STRIDE_PX * (start > 0), stop - STRIDE_PX * (stop < side_px))
