"""The array conventions that the networks and the rest of the product share.

Points are (x, y) = (column, row) in pixels, with pixel centres at half-integers.
"""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Kind = Literal["regular", "index", "intermediate", "form"]

# In the order of the network's outputs.
KINDS: tuple[Kind, ...] = ("regular", "index", "intermediate", "form")


def distances_along(line: Array) -> Array:
    """The length of a polyline up to each of its vertices."""
    steps = line[1:] - line[:-1]
    along = np.zeros(len(line))
    np.cumsum(np.hypot(steps[:, 0], steps[:, 1]), out=along[1:])
    return along


def points_along(line: Array, distances: Array) -> Array:
    along = distances_along(line)
    return np.column_stack([np.interp(distances, along, line[:, axis]) for axis in (0, 1)])


def resample(line: Array, step_px: float) -> Array:
    """Evenly spaced points, about `step_px` apart, with both ends kept."""
    length_px = distances_along(line)[-1]
    return points_along(line, np.linspace(0, length_px, max(2, round(length_px / step_px) + 1)))


def unit(vectors: Array) -> Array:
    lengths: Array = np.hypot(vectors[..., :1], vectors[..., 1:])
    return vectors / np.maximum(lengths, 1e-9)


def dot(first: Array, second: Array) -> Array:
    return first[..., 0] * second[..., 0] + first[..., 1] * second[..., 1]


def cross(first: Array, second: Array) -> Array:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def normals(line: Array) -> Array:
    return unit(np.gradient(line, axis=0))[:, ::-1] * (-1, 1)


def values_at(raster: Array, points: Array, cell_px: float = 1) -> Array:
    """The raster's nearest values; points outside take the value at the edge."""
    # `np.clip` is slower on the many small arrays that come here.
    columns = np.minimum(np.maximum((points[..., 0] / cell_px).astype(np.int32), 0), raster.shape[1] - 1)
    rows = np.minimum(np.maximum((points[..., 1] / cell_px).astype(np.int32), 0), raster.shape[0] - 1)
    if not raster.flags.c_contiguous:
        return raster[rows, columns]
    # Twice as quick as indexing by row and column.
    return raster.reshape(-1, *raster.shape[2:]).take(rows * np.int64(raster.shape[1]) + columns, axis=0)


def true_runs(flags: Array) -> list[slice]:
    edges = np.flatnonzero(np.diff(flags.astype(np.int8), prepend=0, append=0))
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]
