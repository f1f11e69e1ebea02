"""Where the network is unsure of its answer."""

import cv2
import numpy as np

from models.arrays import Array
from models.prediction import NUMBER, Prediction

UNSURE, SURE = 45, 190
# Half-seen pixels for each sure one. A clean print stays below this, and is not worth more time.
DOUBTFUL_SHARE = 0.01
FEWEST_DOUBTFUL_PX = 120


def is_half_seen(probability: Array) -> Array:
    """The pixels that might be a line, and are not just the flank of a sure one."""
    return np.asarray((probability > UNSURE) & (cv2.dilate(probability, np.ones((5, 5), np.uint8)) < SURE))


def is_doubtful(prediction: Prediction) -> bool:
    probability = prediction.probability
    # A printed number is always a blur, and repair knows what to do with it.
    in_number = cv2.resize(prediction.details[..., NUMBER], probability.shape[::-1], interpolation=cv2.INTER_NEAREST)
    half_seen_px = np.count_nonzero(is_half_seen(probability) & (in_number <= 60))
    return bool(half_seen_px >= FEWEST_DOUBTFUL_PX + DOUBTFUL_SHARE * np.count_nonzero(probability >= SURE))
