"""Asking the network again where it was unsure."""

import cv2
import numpy as np

from core.tracing.evidence import SURE, is_half_seen
from models.arrays import Array
from models.ink import Ink
from models.prediction import NUMBER, STRIDE_PX, Prediction, Predictor

# Half-seen pixels for each sure one. A clean print stays below this, and is not worth the time.
DOUBTFUL_SHARE = 0.01
FEWEST_DOUBTFUL_PX = 120
# Close lines gain from more room. Sparse ones gain as much from a wider view, which costs a third as much.
CROWDED_SHARE = 0.04
CROWDED_SCALE, SPARSE_SCALE = 4 / 3, 3 / 4


def reconsidered(predict: Predictor, image: Array, ink: Ink | None, first: Prediction) -> Prediction:
    """The mean of this answer and one for the picture resized and upside down. The two seldom fail in one place."""
    size, sure_px = first.probability.shape[::-1], np.count_nonzero(first.probability >= SURE)
    # A printed number is always a blur, and repair knows what to do with it.
    in_number = cv2.resize(first.details[..., NUMBER], size, interpolation=cv2.INTER_NEAREST) > 60
    if np.count_nonzero(is_half_seen(first.probability) & ~in_number) < FEWEST_DOUBTFUL_PX + DOUBTFUL_SHARE * sure_px:
        return first
    scale = CROWDED_SCALE if sure_px > CROWDED_SHARE * first.probability.size else SPARSE_SCALE
    again = resized(cv2.flip(predicted_at(predict, cv2.flip(image, -1), ink, scale).probability, -1), size)
    return first._replace(probability=cv2.addWeighted(first.probability, 0.5, again, 0.5, 0))


def predicted_at(predict: Predictor, image: Array, ink: Ink | None, scale: float) -> Prediction:
    size = tuple(max(1, round(side * scale / STRIDE_PX)) * STRIDE_PX for side in image.shape[1::-1])
    return predict([resized(image, size)], ink)[0]


def resized(raster: Array, size: tuple[int, ...]) -> Array:
    return cv2.resize(raster, size, interpolation=cv2.INTER_CUBIC if size[0] > raster.shape[1] else cv2.INTER_AREA)
