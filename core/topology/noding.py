"""Making a graph of lines that may cross, overlap or only nearly meet."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from core.topology.graph import TOUCH_PX, ContourGraph
from core.topology.parts import Stretch
from core.topology.polylines import line_parts, single_linkage, to_polylines, to_shapes
from models.arrays import Array

# Rounding to a grid makes an end that misses a line by a rounding error meet it.
GRID_PX = TOUCH_PX / 5


def node_stretches(stretches: Sequence[Stretch]) -> ContourGraph:
    """Split the stretches wherever they meet. Each piece keeps its stretch's attributes.

    Where stretches overlap, each keeps its own copy of the shared piece.
    """
    if not stretches:
        return ContourGraph()
    shapes = to_shapes(_with_ends_snapped([stretch.points for stretch in stretches]))
    pieces = line_parts(shapely.union_all(shapes, grid_size=GRID_PX))
    # A piece's two probes both lie on no stretch but its own.
    probes = shapely.line_interpolate_point(pieces[:, None], [[0.3, 0.7]], normalized=True)
    owners, found = shapely.STRtree(probes.ravel()).query(shapes, "dwithin", TOUCH_PX / 2)
    pairs, hits = np.unique(np.column_stack([owners, found // 2]), axis=0, return_counts=True)
    polylines = to_polylines(pieces)
    pairs = pairs[hits == 2]
    # At a crossing, a piece shorter than the tolerance would otherwise be claimed by both lines.
    is_first_claim = np.zeros(len(pairs), bool)
    is_first_claim[np.unique(pairs[:, 1], return_index=True)[1]] = True
    pairs = pairs[is_first_claim | (shapely.length(pieces)[pairs[:, 1]] > 100 * TOUCH_PX)]
    return ContourGraph(replace(stretches[owner], points=polylines[piece]) for owner, piece in pairs)


def _with_ends_snapped(lines: list[Array]) -> list[Array]:
    ends = np.array([line[index] for line in lines for index in (0, -1)])
    cluster = single_linkage(ends, GRID_PX)
    snapped = ends[np.unique(cluster, return_index=True)[1]][cluster].reshape(-1, 2, 2)
    return [np.vstack([head, line[1:-1], tail]) for line, (head, tail) in zip(lines, snapped, strict=True)]
