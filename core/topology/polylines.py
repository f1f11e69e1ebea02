"""Whole-array operations on many polylines at once."""

from collections.abc import Sequence

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from models.arrays import Array, distances_along


def to_shapes(lines: Sequence[Array]) -> Array:
    if not len(lines):
        return np.empty(0, object)
    owners = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
    return np.asarray(shapely.linestrings(np.concatenate(lines), indices=owners))


def to_polylines(shapes: Array) -> list[Array]:
    stops = np.cumsum(shapely.get_num_coordinates(shapes))
    return np.split(shapely.get_coordinates(shapes), stops)[:-1]


def line_parts(shapes: Array | shapely.Geometry) -> Array:
    """The lines of some length in any geometries."""
    parts = shapely.get_parts(shapely.get_parts(shapes))
    is_line = shapely.get_type_id(parts) == shapely.GeometryType.LINESTRING
    return np.asarray(parts[is_line & (shapely.length(parts) > 0)])


class Measured:
    """Polylines laid end to end, so that one interpolation finds points on all of them."""

    def __init__(self, lines: Sequence[Array]) -> None:
        self.points = np.concatenate([np.zeros((1, 2)), *lines])
        self.along = distances_along(self.points)
        stops = np.cumsum([0, *map(len, lines)])
        self.starts = self.along[stops[:-1] + 1]
        self.lengths = self.along[stops[1:]] - self.starts

    def at(self, owners: Array, distances: Array) -> Array:
        along = self.starts[owners] + np.clip(distances, 0, self.lengths[owners])
        return np.stack([np.interp(along, self.along, axis) for axis in self.points.T], axis=-1)

    def every(self, step: float) -> tuple[Array, Array]:
        """Points `step` apart from the start of each line, and the line that each is on."""
        counts = np.maximum(np.ceil(self.lengths / step), 1).astype(int)
        owners = np.repeat(np.arange(len(counts)), counts)
        steps = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
        return self.at(owners, steps * step), owners


def evenly_spaced(lines: Sequence[Array], count: int) -> Array:
    """So many points along each line, from its start to its end."""
    measured = Measured(lines)
    return measured.at(np.arange(len(lines))[:, None], measured.lengths[:, None] * np.linspace(0, 1, count))


def path_lengths(paths: Array) -> Array:
    """Of lines that all have one number of points."""
    return np.asarray(np.hypot(*np.diff(paths, axis=1).T).sum(axis=0))


def mean_by(owners: Array, values: Array) -> Array:
    return np.bincount(owners, values) / np.bincount(owners)


def pair_keys(first: Array, second: Array) -> Array:
    """One number for two, whichever comes first: the smaller in the upper 32 bits."""
    return np.asarray((np.minimum(first, second) << 32) + np.maximum(first, second))


def components(count: int, pairs: Array) -> Array:
    """A label for each of `count` things, the same for those that the pairs link."""
    links = coo_array((np.ones(len(pairs), bool), (pairs[:, 0], pairs[:, 1])), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1])


def single_linkage(points: Array, reach: float) -> Array:
    return components(len(points), KDTree(points).query_pairs(reach, output_type="ndarray"))
