"""The colour of the ink at points all over a scan, and of the ground around it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.scans.reader import Scan
from models.arrays import Array, values_at
from models.ink import DENSITY_OF_BYTE

# Two to eight strokes out: JPEG smears an ink's colour over the ground right beside it.
_TURNS = 2.4 * np.arange(16)
AROUND_STROKES = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)]) * np.linspace(2, 8, len(_TURNS))[:, None]
NEAR_STROKES = np.argwhere(np.ones((3, 3))) / 2 - 0.5
# Warm against cold, and green against magenta.
HUE_AXES = np.array([[-1, 0, 1], [-1, 2, -1]]) / np.sqrt([[2], [6]])
FAINTEST_DENSITY = 0.05
LIKE_GROUND_SHARE = 0.35


@dataclass
class Colours:
    """Optical densities, with a row for each point."""

    darkest: Array
    around: Array

    @cached_property
    def ground(self) -> Array:
        """The lighter samples, since the others may lie on more ink."""
        lighter = np.argsort(self.around.sum(axis=2), axis=1)[:, 1:7, None]
        return np.asarray(np.take_along_axis(self.around, lighter, axis=1).mean(axis=1))

    @cached_property
    def darkness(self) -> Array:
        return np.maximum((self.darkest - self.ground).mean(axis=1), FAINTEST_DENSITY)

    @cached_property
    def hue(self) -> Array:
        """Zero for black and grey, and alike for a thin and a thick stroke of one ink."""
        return np.asarray((self.darkest - self.ground) @ HUE_AXES.T / self.darkness[:, None])

    @property
    def look(self) -> Array:
        return np.column_stack([self.hue, np.log(self.darkness)])

    def share_of_ground_like(self, usual: Colours) -> Array:
        differences = np.abs(self.around - np.median(usual.ground, axis=0)).max(axis=2)
        return np.asarray((differences < LIKE_GROUND_SHARE * np.median(usual.darkness)).mean(axis=1))


def colours_at(scan: Scan, stroke_px: float, *groups: Array) -> list[Colours]:
    """For each group of points, in one pass over the scan."""
    points, offsets = np.concatenate(groups), stroke_px * np.vstack([NEAR_STROKES, AROUND_STROKES])
    samples = np.zeros((len(points), len(offsets), 3), np.uint8)
    rows = points[:, 1].clip(0, scan.height - 1)
    for top, strip in scan.strips():
        is_here = (rows >= top) & (rows < top + len(strip))
        samples[is_here] = values_at(strip, points[is_here, None] + offsets - (0, top))
    near, around = np.split(DENSITY_OF_BYTE[samples], [len(NEAR_STROKES)], axis=1)
    darkest = near[np.arange(len(near)), near.sum(axis=2).argmax(axis=1)]
    stops = np.cumsum([len(group) for group in groups])[:-1]
    return list(map(Colours, np.split(darkest, stops), np.split(around, stops), strict=True))
