"""Random choices and random fields."""

from collections.abc import Sequence

import cv2
import numpy as np

from models.arrays import Array


class Dice(np.random.Generator):
    def __init__(self, seed: int) -> None:
        super().__init__(np.random.PCG64(seed))

    def chance(self, share: float) -> bool:
        return self.random() < share

    def log_uniform(self, low: float, high: float) -> float:
        return float(np.exp(self.uniform(np.log(low), np.log(high))))

    def pick[Option](self, options: Sequence[Option]) -> Option:
        return options[int(self.integers(len(options)))]

    def heading(self) -> Array:
        angle = self.uniform(0, 2 * np.pi)
        return np.array([np.cos(angle), np.sin(angle)])

    def turn(self) -> Array:
        """A rotation matrix."""
        along = self.heading()
        return np.column_stack([along, along[::-1] * (-1, 1)])

    def field(self, shape: tuple[int, ...], cell: float) -> Array:
        """Smooth noise of about unit variance, with features `cell` samples across."""
        height, width = shape[:2]
        knots = self.standard_normal((int(height / cell) + 4, int(width / cell) + 4), np.float32)
        # A fractional cell size and a random origin keep the knots' lattice from showing.
        top, left = self.integers(0, int(cell) + 1, 2)
        smooth = cv2.resize(knots, None, fx=cell, fy=cell, interpolation=cv2.INTER_CUBIC)
        return smooth[top : top + height, left : left + width]

    def patches(self, shape: tuple[int, ...], cell: float, share: float) -> Array:
        """Irregular blobs that cover `share` of the area."""
        field = self.field(shape, cell) + 0.3 * self.field(shape, cell / 3)
        return field > np.quantile(field[::4, ::4], 1 - share)
