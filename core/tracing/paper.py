"""The contour paper's post-processing (its section 3.4), with its metres as pixels of 0.425 m."""

import cv2
import numpy as np
import shapely

from core.topology.graph import ContourGraph
from core.topology.parts import Stretch
from core.topology.polylines import line_parts, mean_by, single_linkage, to_shapes
from core.tracing.skeleton import pixel_chains, thin
from core.tracing.smoothing import node_lines
from models.arrays import Array

THRESHOLD = 0.5
LEAST_BLOB_PX = 400
INTEGRATE_PX = 2
DANGLE_PX = 59


def trace_as_paper(probability: Array) -> list[Array]:
    """1. Threshold. 2. Drop small blobs. 3. Thin. 4. Integrate. 5. Trim short dangles."""
    _, blobs, statistics, _ = cv2.connectedComponentsWithStats((probability > 255 * THRESHOLD).view(np.uint8))
    is_kept = statistics[:, cv2.CC_STAT_AREA] >= LEAST_BLOB_PX
    is_kept[0] = False
    graph = ContourGraph(map(Stretch, _integrate(pixel_chains(thin(is_kept[blobs.astype(int, copy=False)])))))
    return [
        line.points for line in graph.lines() if line.length_px >= DANGLE_PX or 1 not in map(graph.degree, line.nodes)
    ]


def _integrate(chains: list[Array]) -> list[Array]:
    """Make vertices closer than the tolerance one, which also collapses the loops that thinning leaves."""
    if not chains:
        return []
    # Without its staircase first, a whole chain of pixels would link into one cluster.
    shapes = shapely.simplify(to_shapes(chains), INTEGRATE_PX / 2, preserve_topology=False)
    vertices = shapely.get_coordinates(shapes)
    cluster = single_linkage(vertices, INTEGRATE_PX - 1e-6)
    centres = np.column_stack([mean_by(cluster, axis) for axis in vertices.T])
    return node_lines(line_parts(shapely.remove_repeated_points(shapely.set_coordinates(shapes, centres[cluster]))))
