"""The lines round some places as a picture, which is far quicker to ask than their geometry."""

from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from core.repair.site import Site
from models.arrays import Array, values_at

BLOCK_CELLS = 1500
NO_LINE = -1


class LinePicture(NamedTuple):
    rows: Array  # the places that it was drawn for
    corner: Array
    cell_px: float
    labels: Array

    def at(self, points: Array) -> Array:
        return values_at(self.labels, points - self.corner, self.cell_px)


def line_pictures(
    site: Site, places: Array, reach_px: float, cell_px: float, label_of: Callable[[int], int] | None = None
) -> Iterator[LinePicture]:
    """Block by block, so that memory stays small. Without `label_of`, lines are 0 and three cells wide."""
    blocks = (places // (BLOCK_CELLS * cell_px)) @ (1, 1e6)
    for block in np.unique(blocks):
        rows = np.flatnonzero(blocks == block)
        corner = (places[rows].min(axis=0) - reach_px).astype(np.float32)
        width, height = (np.ptp(places[rows], axis=0) + 2 * reach_px) / cell_px + 2
        labels = np.full((int(height), int(width)), NO_LINE, np.int32 if label_of else np.int16)
        ids = site.graph.ids_near(places[rows], reach_px)
        lines = _in_cells([site.graph.stretches[key].points for key in ids], corner, cell_px)
        if label_of:
            for key, line in zip(ids, lines, strict=True):
                cv2.polylines(labels, [line], False, label_of(key), 1, cv2.LINE_4)
        else:
            cv2.polylines(labels, lines, False, 0)
            labels = np.asarray(cv2.dilate(labels, np.ones((3, 3), np.uint8)))
        yield LinePicture(rows, corner, cell_px, labels)


def _in_cells(lines: list[Array], corner: Array, cell_px: float) -> list[Array]:
    points = np.concatenate([np.empty((0, 2)), *lines])
    # A column at a time, since numpy is slow to broadcast over rows of two.
    points[:, 0] -= corner[0]
    points[:, 1] -= corner[1]
    cells = (points / cell_px).astype(np.int32)
    return [cells[start:stop] for start, stop in pairwise([0, *accumulate(map(len, lines))])]
