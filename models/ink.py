"""The colour of a sheet's contours, and the network's input as seen through it.

Colours are optical densities: inks and shadows add there, so an ink keeps its hue on any tint.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from models.arrays import Array, values_at

# The offset keeps noise in black ink from dominating.
DENSITY_OF_BYTE = -np.log((np.arange(256, dtype=np.float32) + 32) / 287)
INPUT_CHANNELS = 6
FAINTEST_DENSITY = 0.12


@dataclass(frozen=True)
class Ink:
    paper: tuple[float, ...]
    stroke: tuple[float, ...]  # what a contour adds to its background


def density(image: Array) -> Array:
    return cv2.LUT(image, DENSITY_OF_BYTE)


def ink_samples(image: Array, points: Array) -> tuple[Array, Array]:
    """At each point, the background's density and what the stroke adds to it."""
    # The median first, or single bright specks would pass for the background.
    background = cv2.morphologyEx(cv2.medianBlur(image, 3), cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    paper = DENSITY_OF_BYTE[values_at(background, points)]
    return paper, DENSITY_OF_BYTE[values_at(image, points)] - paper


def typical_ink(paper: Array, stroke: Array) -> Ink:
    return Ink(tuple(np.median(paper, axis=0).tolist()), tuple(np.median(stroke, axis=0).tolist()))


def network_input(image: Array, ink: Ink | None) -> Array:
    densities = density(image)
    # OpenCV is quick for three channels at a time.
    return cv2.merge([cv2.transform(densities, half) for half in np.split(input_mixing(ink), 2)])


def input_mixing(ink: Ink | None) -> Array:
    """The affine map from densities to lightness and colour, the amount of the contours' ink, and two other hues.

    The last three are zero when the ink is unknown.
    """
    mixing = np.zeros((3, 4), np.float32)
    if ink is not None:
        stroke = np.array(ink.stroke) + 1e-3
        strength = np.linalg.norm(stroke)
        along = stroke / strength
        warm = np.array([-1, 0, 1]) - along * (along[2] - along[0])
        warm /= max(np.linalg.norm(warm), 1e-6)
        axes = np.stack([along, 4 * warm, 4 * np.cross(along, warm)]) / max(strength, FAINTEST_DENSITY)
        mixing[:] = np.column_stack([axes, -axes @ ink.paper])
    # Lightness and two colour differences, enlarged to a like range.
    opponent = np.array([[0.7, 0.7, 0.7, -0.8], [-3, 0, 3, -0.3], [-2, 4, -2, 0]], np.float32)
    return np.vstack([opponent, mixing])
