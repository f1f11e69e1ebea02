"""Flat ground on a sheet that was enlarged for its steep slopes.

Enlarged, a lone contour looks as straight and heavy as a road, and is left out. At its own size it does not.
"""

import cv2
import numpy as np

from core.tracing.second_look import predicted_at, resized
from models.arrays import Array
from models.ink import Ink
from models.prediction import Prediction, Predictor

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
    wide, size = predicted_at(predict, image, ink, scale), close.probability.shape[::-1]
    weights = cv2.resize(cv2.blur(is_open.astype(np.float32), (3, 3)), size)
    probability = cv2.blendLinear(resized(wide.probability, size), close.probability, weights, 1 - weights)
    details, takes_wide = (
        cv2.resize(raster, close.details.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        for raster in (wide.details, is_open.view(np.uint8))
    )
    return Prediction(probability, np.where(takes_wide[..., None], details, close.details))


def _is_open(probability: Array) -> Array:
    cells = resized(probability, tuple(side // CELL_PX for side in probability.shape[::-1])) / np.float32(255)
    around = cv2.GaussianBlur(cells, (0, 0), SPREAD_CELLS)
    return np.asarray(cv2.dilate(around, np.ones((2 * MARGIN_CELLS + 1,) * 2, np.uint8)) < CROWDED)
