"""The network run over a whole scan, in overlapping tiles."""

from collections.abc import Callable
from itertools import product
from math import ceil

import cv2
import numpy as np

from core.progress import Progress, unreported
from core.scans.reader import Scan
from models.arrays import Array
from models.ink import Ink
from models.prediction import DETAIL_CELL_PX, DETAIL_CHANNELS, STRIDE_PX, Prediction, Predictor

TILE_PX = 1280
# What lies further off than this barely changes the network's answer, so tiles show no seams.
OVERLAP_PX = 64


def exact_scale(wanted: float) -> float:
    """The nearest scale at which every tile starts on a whole pixel of the scan."""
    return STRIDE_PX / round(STRIDE_PX / wanted)


def read_scaled(scan: Scan, scale: float, left: int, top: int, width: int, height: int) -> Array:
    """A window given in working pixels."""
    image = scan.read(*(round(side / scale) for side in (left, top, width, height)))
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def working_shape(scan: Scan, scale: float) -> tuple[int, int]:
    return _whole_strides(scan.height * scale), _whole_strides(scan.width * scale)


def segment(
    scan: Scan, predict: Predictor, scale: float, ink: Ink | None, progress: Progress = unreported
) -> Prediction:
    def predict_window(left: int, top: int, width: int, height: int) -> Prediction:
        return predict(read_scaled(scan, scale, left, top, width, height), ink)

    return in_tiles(predict_window, working_shape(scan, scale), progress)


def in_tiles(
    predict_window: Callable[[int, int, int, int], Prediction], shape: tuple[int, int], progress: Progress
) -> Prediction:
    height, width = shape
    whole = Prediction(
        np.empty(shape, np.uint8),
        np.empty((height // DETAIL_CELL_PX, width // DETAIL_CELL_PX, DETAIL_CHANNELS), np.uint8),
    )
    tiles = list(product(_spans(height), _spans(width)))
    for done, ((top, bottom), (left, right)) in enumerate(tiles):
        progress(done / len(tiles), "Finding contours")
        x0, y0 = max(left - OVERLAP_PX, 0), max(top - OVERLAP_PX, 0)
        x1, y1 = min(right + OVERLAP_PX, width), min(bottom + OVERLAP_PX, height)
        for target, part, cell in zip(
            whole, predict_window(x0, y0, x1 - x0, y1 - y0), (1, DETAIL_CELL_PX), strict=True
        ):
            core = target[top // cell : bottom // cell, left // cell : right // cell]
            core[:] = part[(top - y0) // cell :, (left - x0) // cell :][: core.shape[0], : core.shape[1]]
    return whole


def _spans(side_px: int) -> list[tuple[int, int]]:
    step = _whole_strides(side_px / ceil(side_px / TILE_PX))
    return [(start, min(start + step, side_px)) for start in range(0, side_px, step)]


def _whole_strides(side_px: float) -> int:
    return ceil(side_px / STRIDE_PX) * STRIDE_PX
