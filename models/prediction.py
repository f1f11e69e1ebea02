"""What the network says about a picture, in a form that needs no torch to read."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from models.arrays import Array
from models.ink import Ink

SHIPPED_WEIGHTS = Path(__file__).parent / "shipped" / "contours.safetensors"

# Sides of an input are multiples of this.
STRIDE_PX = 16
# Every output but the centreline has cells of this size.
DETAIL_CELL_PX = 2
# The channels of `details`.
KIND, COSINE, SINE, NUMBER, TICK, STOP = range(6)
DETAIL_CHANNELS = STOP + 1
SIGN_CHANNELS = DETAIL_CHANNELS - NUMBER
# A direction of -1 to 1 is stored as 0 to twice this. Finer steps would only compress worse.
DIRECTION_UNIT = 24


class Prediction(NamedTuple):
    """Both are 8-bit."""

    probability: Array
    details: Array


class Predictor(Protocol):
    tile_px: int
    tiles_at_once: int

    def __call__(self, images: Sequence[Array], ink: Ink | None, is_draft: bool = False) -> list[Prediction]:
        """The images are 8-bit RGB of one size, a multiple of STRIDE_PX. Raises MemoryError if they are too much.

        A draft is quicker, as its doubts are not thought over.
        """

    def shrink(self) -> bool:
        """Ask for fewer or smaller tiles from now on. False if they are as small as can be."""


def prediction_of_ridges(probability: Array) -> Prediction:
    """The papers' networks give no direction, so it comes from the structure tensor of their answer."""
    x, y = (cv2.Sobel(probability, cv2.CV_32F, *axis) for axis in ((1, 0), (0, 1)))
    products = cv2.GaussianBlur(cv2.merge([y * y - x * x, -2 * x * y, x * x + y * y]), (0, 0), 4)
    products = products[::DETAIL_CELL_PX, ::DETAIL_CELL_PX]
    details = np.zeros((*products.shape[:2], DETAIL_CHANNELS), np.uint8)
    details[..., [COSINE, SINE]] = ((products[..., :2] / (products[..., 2:] + 100) + 1) * DIRECTION_UNIT).round()
    return Prediction(probability, details)
