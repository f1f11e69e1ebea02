"""Ordinary sheets, with local mishaps that the network is never trained on.

The training maps are far more crowded than printed ones, and there the network fails only where nobody could
succeed. On real maps it stumbles in plain places. The repair judges have to meet such gaps to learn how sure they are.
"""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from models.arrays import Array
from models.synthetic.chance import Dice
from models.synthetic.sheet import Materials, SyntheticSheet, draw_sheet
from models.synthetic.style import random_style

MARGIN_PX = 48
# A lone contour is not wiped out: it gets one accident in so many of its points at most.
POINTS_EACH = 80


def draw_ordinary_sheet(seed: int, shape_px: tuple[int, int], materials: Materials | None = None) -> SyntheticSheet:
    dice = Dice(seed + (1 << 62))
    style = random_style(dice)
    style = replace(
        style,
        wear=style.wear * 0.6,
        clutter=style.clutter * 0.4,
        numbers_per_square=style.numbers_per_square * 2,  # they thin out with the clutter
        own_ink_share=style.own_ink_share * 0.4,
        spacing_px=max(style.spacing_px, style.stroke_px * dice.log_uniform(2.5, 10)),
        has_collar=False,
    )
    count = int(dice.uniform(60, 240) * shape_px[0] * shape_px[1] / 1e6)
    return _with_accidents(dice, draw_sheet(seed, shape_px, materials, style), count)


def _with_accidents(dice: Dice, sheet: SyntheticSheet, count: int) -> SyntheticSheet:
    image = np.pad(sheet.image, ((MARGIN_PX,) * 2, (MARGIN_PX,) * 2, (0, 0)), "reflect").astype(np.float32)
    points = np.concatenate([np.empty((0, 2)), *(contour.points for contour in sheet.relief.contours)])
    offsets = np.moveaxis(np.indices((2 * MARGIN_PX,) * 2)[::-1], 0, 2) - MARGIN_PX
    stroke_px = sheet.style.stroke_px
    # Evenly over the sheet, or the steep slopes would get them all.
    for place in dice.uniform(0, 1, (min(count, len(points) // POINTS_EACH), 2)) * sheet.image.shape[1::-1]:
        left, top = points[np.abs(points[::3] - place).sum(axis=1).argmin() * 3].astype(int)
        patch, turn = image[top : top + 2 * MARGIN_PX, left : left + 2 * MARGIN_PX], dice.turn()
        radii_px = np.minimum([dice.log_uniform(3, 14) * stroke_px, dice.log_uniform(1.5, 5) * stroke_px], 40)
        reach = np.hypot(*(offsets @ turn / radii_px).T).T
        cover = np.clip((1 - reach) * dice.log_uniform(2, 12), 0, 1)[..., None]
        patch += cover * (dice.pick(ACCIDENTS)(dice, patch, stroke_px) - patch)
    return replace(sheet, image=image[MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX].clip(0, 255).astype(np.uint8))


def _paper(patch: Array) -> Array:
    return cv2.blur(cv2.dilate(cv2.blur(patch, (3, 3)), np.ones((9, 9), np.uint8)), (9, 9))


def _faded(dice: Dice, patch: Array, stroke_px: float) -> Array:
    return patch + dice.uniform(0.75, 1) * (_paper(patch) - patch)


def _discoloured(dice: Dice, patch: Array, stroke_px: float) -> Array:
    paper = _paper(patch)
    darkness = np.clip(1 - patch / (paper + 1), 0, 1).max(axis=2, keepdims=True)
    return paper * (1 - darkness * dice.uniform(0.9, 1.8) * dice.pick([(1, 1, 1), (1, 1, 1), (1, 0.6, 0.2)]))


def _smudged(dice: Dice, patch: Array, stroke_px: float) -> Array:
    return cv2.GaussianBlur(patch, (0, 0), dice.uniform(1, 2.2) * stroke_px)


def _blotted(dice: Dice, patch: Array, stroke_px: float) -> Array:
    return patch * dice.uniform(0, 0.35) + dice.uniform(0, dice.pick([30, 30, 160]), 3)


def _scribbled(dice: Dice, patch: Array, stroke_px: float) -> Array:
    """A knot of other signs, in black or in the darkest ink nearby."""
    marks = np.abs(dice.field(patch.shape, stroke_px * dice.uniform(2, 4))) < dice.uniform(0.2, 0.6)
    ink = dice.pick([np.full(3, 40.0), np.full(3, 40.0), np.quantile(patch, 0.02, axis=(0, 1))])
    return patch + cv2.GaussianBlur(marks.astype(np.float32), (0, 0), 0.7)[..., None] * (ink - patch)


ACCIDENTS: tuple[Callable[[Dice, Array, float], Array], ...] = (_faded, _discoloured, _smudged, _blotted, _scribbled)
