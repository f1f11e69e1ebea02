"""Asking the network again where it was unsure."""

import cv2
import numpy as np

from models.arrays import Array
from models.doubt import SURE, is_doubtful
from models.ink import Ink
from models.prediction import STRIDE_PX, Prediction, Predictor

# Close lines gain from more room. Sparse ones gain as much from a wider view, which costs a third as much.
CROWDED_SHARE = 0.04
CROWDED_SCALE, SPARSE_SCALE = 4 / 3, 3 / 4


def reconsidered(predict: Predictor, image: Array, ink: Ink | None, first: Prediction) -> Prediction:
    """The mean of this answer and one for the picture resized and upside down. The two seldom fail in one place."""
    if not is_doubtful(first):
        return first
    size, sure_px = first.probability.shape[::-1], np.count_nonzero(first.probability >= SURE)
    scale = CROWDED_SCALE if sure_px > CROWDED_SHARE * first.probability.size else SPARSE_SCALE
    again = resized(cv2.flip(predicted_at(predict, cv2.flip(image, -1), ink, scale).probability, -1), size)
    return first._replace(probability=cv2.addWeighted(first.probability, 0.5, again, 0.5, 0))


def predicted_at(predict: Predictor, image: Array, ink: Ink | None, scale: float) -> Prediction:
    size = tuple(max(1, round(side * scale / STRIDE_PX)) * STRIDE_PX for side in image.shape[1::-1])
    return predict([resized(image, size)], ink)[0]


def resized(raster: Array, size: tuple[int, ...]) -> Array:
    return cv2.resize(raster, size, interpolation=cv2.INTER_CUBIC if size[0] > raster.shape[1] else cv2.INTER_AREA)
