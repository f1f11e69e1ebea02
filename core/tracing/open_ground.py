"""Flat ground on a sheet that was enlarged for its steep slopes.

Enlarged, a lone contour looks as straight and heavy as a road, and is left out. At its own size it does not.
"""

import cv2
import numpy as np

from models.arrays import Array
from models.ink import Ink
from models.prediction import STRIDE_PX, Prediction, Predictor

CELL_PX = 8
# A mean probability a little above that around one straight line.
CROWDED = 0.08
SPREAD_CELLS, MARGIN_CELLS = 1.5, 4
LEAST_OPEN_SHARE = 0.1


def with_open_ground(predict: Predictor, image: Array, ink: Ink | None, close: Prediction, scale: float) -> Prediction:
    """Where lines lie far apart, the answer for the picture reduced to `scale` takes the place of the close one."""
    is_open = _is_open(close.probability)
    if is_open.mean() < LEAST_OPEN_SHARE:
        return close
    size = close.probability.shape[::-1]
    reduced = tuple(max(1, round(side * scale / STRIDE_PX)) * STRIDE_PX for side in size)
    (wide,) = predict([cv2.resize(image, reduced, interpolation=cv2.INTER_AREA)], ink)
    enlarged = cv2.resize(wide.probability, size, interpolation=cv2.INTER_CUBIC)
    weights = cv2.resize(cv2.blur(is_open.astype(np.float32), (3, 3)), size)
    probability = cv2.blendLinear(enlarged, close.probability, weights, 1 - weights)
    details, takes_wide = (
        cv2.resize(raster, close.details.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        for raster in (wide.details, is_open.view(np.uint8))
    )
    return Prediction(probability, np.where(takes_wide[..., None], details, close.details))


def _is_open(probability: Array) -> Array:
    cells = cv2.resize(probability, None, fx=1 / CELL_PX, fy=1 / CELL_PX, interpolation=cv2.INTER_AREA)
    around = cv2.GaussianBlur(cells / np.float32(255), (0, 0), SPREAD_CELLS)
    return np.asarray(cv2.dilate(around, np.ones((2 * MARGIN_CELLS + 1,) * 2, np.uint8)) < CROWDED)
