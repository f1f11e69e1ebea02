"""A printing plate: one ink's marks, drawn oversized and then reduced."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from models.arrays import Array, distances_along, points_along, true_runs

OVERSIZE = 3
FRACTION_BITS = 4
INKED, BLANK = 255, 0


class Plate:
    def __init__(self, shape_px: tuple[int, int]) -> None:
        self.shape_px = shape_px
        self.marks = np.zeros((shape_px[0] * OVERSIZE, shape_px[1] * OVERSIZE), np.uint8)

    def stroke(self, lines: Iterable[Array], width_px: float, tone: int = INKED) -> None:
        # OpenCV draws a thick line one pixel wider than asked.
        thickness = max(1, round(width_px * OVERSIZE - 1))
        fixed = [_fixed_point(line) for line in lines]
        cv2.polylines(self.marks, fixed, False, tone, thickness, cv2.LINE_8, FRACTION_BITS)

    def dots(self, centres: Array, diameter_px: float) -> None:
        self.stroke(np.stack([centres, centres + 0.1], axis=1), diameter_px)

    def fill(self, outlines: Iterable[Array], tone: int = INKED) -> None:
        for outline in outlines:
            cv2.fillPoly(self.marks, [_fixed_point(outline)], tone, cv2.LINE_8, FRACTION_BITS)

    def cover(self, area: Array, tone: int = INKED) -> None:
        """Set the tone inside a mask of any resolution."""
        enlarged = cv2.resize(area.astype(np.uint8) * 255, self.marks.shape[::-1])
        np.putmask(self.marks, enlarged > 127, tone)

    def stamp(self, picture: Array, centre: Array, heading: Array, height_px: float) -> None:
        zoom = height_px * OVERSIZE / picture.shape[0]
        turn = zoom * np.array([[heading[0], -heading[1]], [heading[1], heading[0]]])
        size = np.array(picture.shape[::-1])
        reach = np.abs(turn) @ size / 2
        left, top = corner = np.maximum(centre * OVERSIZE - reach, 0).astype(int)
        right, bottom = np.maximum(centre * OVERSIZE + reach, 0).astype(int)
        patch = self.marks[top:bottom, left:right]
        if patch.size:
            placement = np.column_stack([turn, centre * OVERSIZE - corner - turn @ size / 2])
            np.maximum(patch, cv2.warpAffine(picture, placement, patch.shape[::-1]), out=patch)

    def coverage(self) -> Array:
        middles = slice(OVERSIZE // 2, None, OVERSIZE)
        return cv2.blur(self.marks, (OVERSIZE, OVERSIZE))[middles, middles] / np.float32(255)


def _fixed_point(points: Array) -> Array:
    return ((points * OVERSIZE - 0.5) * (1 << FRACTION_BITS)).round().astype(np.int32)


def pieces(line: Array, kept: Array) -> list[Array]:
    return [line[run] for run in true_runs(kept) if run.stop - run.start > 1]


def dashes(line: Array, pattern_px: Sequence[float] | Array) -> list[Array]:
    """Cut a line by a repeating pattern of drawn and blank lengths."""
    length_px = distances_along(line)[-1]
    stops = np.cumsum(np.r_[0, np.tile(pattern_px, int(length_px / np.sum(pattern_px)) + 1)])
    starts, ends = stops[:-1:2], np.minimum(stops[1::2], length_px)
    vertices = int(np.max(pattern_px) / 3) + 2
    at = np.linspace(starts, ends, vertices, axis=1)[starts < length_px]
    return list(points_along(line, at.ravel()).reshape(-1, vertices, 2))


def rectangle(centre: Array, heading: Array, length_px: float, width_px: float) -> Array:
    """A closed outline."""
    along, across = heading * length_px / 2, heading[::-1] * (-1, 1) * width_px / 2
    signs = np.array([[1, 1], [1, -1], [-1, -1], [-1, 1], [1, 1]])
    return centre + signs @ np.stack([along, across])
