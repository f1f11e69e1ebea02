"""A printed number, cut out and straightened."""

from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Array

STRIP_HEIGHT_PX, STRIP_WIDTH_PX = 24, 96
# How much of a strip the number's box fills.
BOX_HEIGHT_PX, LONGEST_BOX_PX = 17, 76


class NumberBox(NamedTuple):
    centre: Array
    heading: Array  # along the text, either way
    length_px: float
    height_px: float


def straightened(image: Array, box: NumberBox) -> Array:
    step_down = box.height_px / BOX_HEIGHT_PX
    step_along = max(step_down / 1.15, box.length_px / LONGEST_BOX_PX)
    axes = np.column_stack([box.heading * step_along, box.heading[::-1] * (-1, 1) * step_down])
    # Cut at twice the size and then reduced, so that large numerals are not aliased.
    size = np.array([STRIP_WIDTH_PX, STRIP_HEIGHT_PX])
    placement = np.column_stack([axes / 2, box.centre - 0.5 - axes @ (size / 2 - 0.25)])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    large = cv2.warpAffine(image, placement, (2 * size).tolist(), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(large, size.tolist(), interpolation=cv2.INTER_AREA)
