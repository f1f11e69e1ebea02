"""From chains of pixels to smooth lines with few vertices."""

from collections.abc import Sequence

import numpy as np
import shapely

from core.topology.polylines import line_parts, to_polylines
from models.arrays import Array, values_at

TOLERANCE_PX = 0.25
SMOOTHING_PASSES = 3


def smooth(chains: Sequence[Array], probability: Array) -> list[Array]:
    """Ends stay where they are. Where smoothing makes lines cross, they get a node."""
    if not chains:
        return []
    points = np.concatenate(chains)
    counts = np.array([len(chain) for chain in chains])
    is_inner = np.ones(len(points), bool)
    is_inner[np.cumsum(counts) - 1] = is_inner[np.cumsum(counts) - counts] = False

    points += is_inner[:, None] * _offsets_to_ridge(points, probability)
    for _ in range(SMOOTHING_PASSES):
        points[1:-1] += is_inner[1:-1, None] * (points[:-2] + points[2:] - 2 * points[1:-1]) / 4
    shapes = shapely.linestrings(points, indices=np.repeat(np.arange(len(chains)), counts))
    simplified = shapely.simplify(shapes, TOLERANCE_PX, preserve_topology=False)
    return node_lines(simplified)


def node_lines(shapes: Array) -> list[Array]:
    network = shapely.multilinestrings(line_parts(shapes))
    return to_polylines(line_parts(shapely.node(network))) if network else []


def _offsets_to_ridge(points: Array, probability: Array) -> Array:
    """The centre of mass of each pixel and its neighbours, along each axis."""
    middle = values_at(probability, points).astype(np.float32)
    offsets = []
    for step in np.eye(2):
        before, after = (values_at(probability, points + sign * step).astype(np.float32) for sign in (-1, 1))
        offsets.append((after - before) / (before + middle + after + 1))
    return np.column_stack(offsets)
