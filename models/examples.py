"""Training examples: a picture, and what the network should answer for it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from models.arrays import KINDS, Array, Kind, unit
from models.ink import Ink, ink_samples, typical_ink
from models.prediction import SIGN_CHANNELS
from models.synthetic.plate import Plate, rectangle
from models.synthetic.sheet import SyntheticSheet

CHIP_PX = 384
CENTRELINE_PX = 5 / 3
UNKNOWN = 255
# Closer than this, even the centrelines run together. Until then, a band's width tells how many lines it holds.
MERGED_SPACING_PX = 2.5
STOP_STROKES = 7


@dataclass
class Example:
    """All 8-bit. `kind`, `direction` and `signs` have half the picture's resolution."""

    image: Array
    ink: Ink | None
    centreline: Array
    trust: Array  # 0 where the answer is not known
    kind: Array  # an index into KINDS, or UNKNOWN
    direction: Array  # signed; zero where unknown
    signs: Array  # UNKNOWN where unknown


def centreline_mask(shape_px: tuple[int, int], lines: Sequence[Array], width_px: float = CENTRELINE_PX) -> Array:
    plate = Plate(shape_px)
    plate.stroke(lines, width_px)
    return (plate.coverage() * 255).round().astype(np.uint8)


def example_from_lines(
    image: Array, lines: Sequence[Array], trust: Array, kinds: Sequence[Kind] = (), line_px: float = CENTRELINE_PX
) -> Example:
    height, width = image.shape[:2]
    cells = (height // 2, width // 2)
    centreline = centreline_mask((height, width), lines, line_px)
    kind = np.full(cells, UNKNOWN, np.uint8)
    for line, name in zip(lines, kinds, strict=False):
        cv2.polylines(kind, [((line / 2 - 0.5) * 16).astype(np.int32)], False, KINDS.index(name), 1, cv2.LINE_4, 4)
    on_lines = np.argwhere(centreline > 200)[:, ::-1]
    kind[trust[::2, ::2] == 0] = UNKNOWN
    ink = None
    if len(on_lines) > 50:
        ink = typical_ink(*ink_samples(image, on_lines[:: len(on_lines) // 1000 + 1]))
    signs = np.full((*cells, SIGN_CHANNELS), UNKNOWN, np.uint8)
    return Example(image, ink, centreline, trust, kind, np.zeros((*cells, 2), np.int8), signs)


def example_from_sheet(sheet: SyntheticSheet) -> Example:
    contours, style, gradient = sheet.relief.contours, sheet.style, sheet.terrain.gradient
    shape_px = (sheet.image.shape[0], sheet.image.shape[1])
    is_merged = np.hypot(gradient[..., 0], gradient[..., 1]) > 1 / MERGED_SPACING_PX
    trust = cv2.resize(np.where(is_merged, 40, 255).astype(np.uint8), shape_px[::-1])
    example = example_from_lines(sheet.image, [c.points for c in contours], trust, [c.kind for c in contours])
    if example.ink is None:  # a blank part of a sheet whose ink is known from elsewhere
        paper, stroke = -np.log(style.paper), -0.55 * np.log(style.inks["relief"] * 0.89 + 0.11)
        example.ink = Ink(tuple(paper.tolist()), tuple(stroke.tolist()))

    across_x, across_y = np.moveaxis(unit(gradient), 2, 0)
    doubled = np.dstack([across_y**2 - across_x**2, -2 * across_x * across_y])
    near_lines = cv2.dilate((example.kind != UNKNOWN).astype(np.uint8), np.ones((7, 7), np.uint8))
    example.direction = (doubled * 127 * near_lines[..., None]).astype(np.int8)

    numbers, ticks, stops = (Plate(shape_px) for _ in range(SIGN_CHANNELS))
    numbers.fill(rectangle(*box) for box, _ in sheet.relief.numbers)
    ticks.stroke([np.stack([tick.mean(axis=0), tick[1]]) for tick in sheet.relief.ticks], 3.5)
    stops.cover(sheet.no_contours)
    stops.dots(_true_ends(sheet), STOP_STROKES * style.stroke_px)
    signs = [plate.coverage()[::2, ::2] > 0.4 for plate in (numbers, ticks, stops)]
    example.signs = np.dstack(signs).astype(np.uint8)
    return example


def _true_ends(sheet: SyntheticSheet) -> Array:
    """Neither where a ring closes, nor where a contour leaves the picture."""
    tips = np.reshape([contour.points[[0, -1]] for contour in sheet.relief.contours], (-1, 2, 2))
    ends = tips[(tips[:, 0] != tips[:, 1]).any(axis=1)].reshape(-1, 2)
    return ends[(np.minimum(ends, sheet.image.shape[1::-1] - ends) > 3).all(axis=1)]
