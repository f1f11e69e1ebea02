"""A sheet while it is being drawn."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from models.arrays import Array, resample
from models.synthetic.chance import Dice
from models.synthetic.plate import BLANK, Plate
from models.synthetic.style import Style
from models.synthetic.terrain import CELL_PX, Terrain

# Counts of things are given for a square of this side.
REFERENCE_PX = 400


class Draft:
    def __init__(self, dice: Dice, style: Style, terrain: Terrain, fonts: Sequence[Path]) -> None:
        self.dice, self.style, self.terrain, self.fonts = dice, style, terrain, fonts
        rows, columns = terrain.heights.shape
        self.shape_px = (rows * CELL_PX, columns * CELL_PX)
        self.plates: dict[str, Plate] = defaultdict(lambda: Plate(self.shape_px))
        self.no_contours = np.zeros((rows, columns), np.uint8)

    def count(self, per_square: float) -> int:
        squares = self.shape_px[0] * self.shape_px[1] / REFERENCE_PX**2
        return int(self.dice.poisson(per_square * self.style.clutter * squares))

    def places(self, count: int) -> Array:
        return self.dice.uniform(0, 1, (count, 2)) * self.shape_px[::-1]

    def plate_for_detail(self, *usual_inks: str) -> Plate:
        in_contour_ink = self.dice.chance(self.style.own_ink_share)
        return self.plates["relief" if in_contour_ink else self.dice.pick(usual_inks)]

    def pen_px(self) -> float:
        return max(0.8, self.style.stroke_px * self.dice.log_uniform(0.55, 1.5))

    def route(self, length_px: float, winding: float) -> Array:
        """A path through a random place: straight legs if `winding` is 0, else curves."""
        steps = int(length_px / 4) + 3
        if winding:
            turns = winding * self.dice.field((1, steps), self.dice.log_uniform(4, 40))[0]
        else:
            turns = np.cumsum(self.dice.normal(0, 0.6, steps) * (self.dice.random(steps) < 0.015))
        angles = self.dice.uniform(0, 2 * np.pi) + turns
        path = np.cumsum(4 * np.column_stack([np.cos(angles), np.sin(angles)]), axis=0)
        return resample(path - path[steps // 2] + self.places(1), 3)

    def end_contours_in(self, outline: Array) -> None:
        cv2.fillPoly(self.no_contours, [(outline / CELL_PX).round().astype(np.int32)], 1)

    def blank_out(self, outline: Array, inks: Iterable[str]) -> None:
        for ink in inks:
            self.plates[ink].fill([outline], BLANK)
