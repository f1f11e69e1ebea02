"""A smooth surface through contours: the thin plate that bends least.

Unlike triangles between contours, a plate keeps its slope across a line, so it has no terraces, and
rises on into summits and sinks into valleys.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from rasterio import Affine
from rasterio.features import rasterize
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from core.topology.polylines import Measured
from models.arrays import Array

MOST_CELLS = 2_000_000
CELLS_PER_SPACING = 10
COARSEST_CELLS = 12
# How hard the contours hold the plate, against its stiffness.
GRIP = 12
# A little tension keeps it from swinging wildly over plains and beyond the last line.
TENSION = 0.002
ITERATIONS = 40
# Ground whose lines have no heights is left empty, further than this many usual spacings from a known one.
UNKNOWN_SPACINGS = 4


class Terrain(NamedTuple):
    heights: Array  # NaN where unknown
    transform: Affine  # from its cells to the lines' coordinates


def build_terrain(
    lines: Sequence[Array], values: Array, spots: Array, area: shapely.Geometry, cell: float | None = None
) -> Terrain:
    """`values` is NaN for lines with no height, and each row of `spots` is x, y and a height."""
    left, top, right, bottom = area.bounds
    measured, is_known = Measured(lines), np.isfinite(values)
    spacing = area.area / measured.lengths.sum()
    cell = cell or max(spacing / CELLS_PER_SPACING, np.sqrt((right - left) * (bottom - top) / MOST_CELLS))
    shape = (max(2, int(np.ceil((bottom - top) / cell))), max(2, int(np.ceil((right - left) / cell))))
    transform = Affine(cell, 0, left, 0, cell, top)

    points, owners = measured.every(cell)
    points, is_sampled = (points - (left, top)) / cell, is_known[owners]
    # A spot counts as a short ring of line would.
    known = np.vstack([points[is_sampled], *[(spots[:, :2] - (left, top)) / cell] * 4])
    heights = np.r_[values[owners[is_sampled]], np.tile(spots[:, 2], 4)]
    surface = _plate(known, heights - heights.mean(), shape) + heights.mean()

    # Had the ground gone a whole interval beyond its nearest contour, there would be another.
    distances, nearest = _nearest(known, heights, shape)
    if len(steps := np.diff(np.unique(values[is_known]))):
        surface = surface.clip(nearest - steps.max(), nearest + steps.max())
    is_mapped = rasterize([area], shape, transform=transform, all_touched=True, dtype="uint8") > 0
    if not is_sampled.all():
        to_unknown = _nearest(points[~is_sampled], np.zeros((~is_sampled).sum()), shape)[0]
        is_mapped &= distances < np.maximum(to_unknown, UNKNOWN_SPACINGS * spacing / cell)
    return Terrain(np.where(is_mapped, surface, np.nan).astype(np.float32), transform)


def hillshade(terrain: Terrain, units_per_cell: float) -> Array:
    """Lit from the top left, from 0 to 1."""
    down, right = np.gradient(terrain.heights, units_per_cell)
    return np.clip((0.5 * (right + down) + 0.707) / np.sqrt(1 + right**2 + down**2), 0, 1)


def _plate(points: Array, heights: Array, shape: tuple[int, int]) -> Array:
    """Solved on a grid of half the size first, since conjugate gradients settle only short waves quickly."""
    start: Array
    if is_coarsest := min(shape) <= COARSEST_CELLS:
        start = np.zeros(shape, np.float32)
    else:
        coarse = _plate(points[::2] / 2, heights[::2], (-(-shape[0] // 2), -(-shape[1] // 2)))
        start = np.asarray(cv2.resize(coarse, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC))[: shape[0], : shape[1]]
    sampling = _bilinear(points, shape)
    holding = (GRIP * sampling.T @ sampling).tocsr()

    def stiffness(flat: Array) -> Array:
        bending = cv2.Laplacian(flat.reshape(shape), -1, borderType=cv2.BORDER_REPLICATE)
        pull = TENSION * bending
        # The rim is free: what it bends across the edge costs nothing.
        bending[[0, -1]] = bending[:, [0, -1]] = 0
        return (cv2.Laplacian(bending, -1, borderType=cv2.BORDER_CONSTANT) - pull).ravel() + holding @ flat

    size, scaling = start.size, 1 / (20 + holding.diagonal())
    surface, _ = cg(
        LinearOperator((size, size), stiffness, dtype=np.float32),
        GRIP * sampling.T @ heights.astype(np.float32),
        start.ravel(),
        rtol=1e-7,
        maxiter=ITERATIONS * (10 if is_coarsest else 3 if size < MOST_CELLS / 10 else 1),
        M=LinearOperator((size, size), lambda flat: flat * scaling, dtype=np.float32),
    )
    return surface.reshape(shape)


def _bilinear(points: Array, shape: tuple[int, int]) -> csr_array:
    """The matrix that reads a grid at the points."""
    corners = np.clip(np.floor(points - 0.5), 0, (shape[1] - 2, shape[0] - 2)).astype(np.int32)
    x, y = np.clip(points - 0.5 - corners, -1, 2).astype(np.float32).T
    weights = np.column_stack([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y])
    cells = (corners @ (1, shape[1]))[:, None] + (0, 1, shape[1], shape[1] + 1)
    return csr_array((weights.ravel(), cells.ravel(), 4 * np.arange(len(points) + 1)), (len(points), np.prod(shape)))


def _nearest(points: Array, values: Array, shape: tuple[int, int]) -> tuple[Array, Array]:
    """For each cell, the distance to the nearest point, and that point's value."""
    columns, rows = np.clip(points.astype(int), 0, (shape[1] - 1, shape[0] - 1)).T
    is_empty, grid = np.ones(shape, np.uint8), np.zeros(shape, np.float32)
    is_empty[rows, columns], grid[rows, columns] = 0, values
    distances, labels = cv2.distanceTransformWithLabels(is_empty, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    return distances, grid[is_empty == 0].take(np.asarray(labels, np.int32) - 1)
