"""Slope ticks, which the network leaves out of the lines but points out."""

import cv2
import numpy as np
import shapely

from core.topology.graph import ContourGraph
from core.tracing.evidence import Evidence
from models.arrays import Array, unit
from models.prediction import DETAIL_CELL_PX, TICK

LEAST_CELLS = 2
LONGEST_STROKES = 5


def find_ticks(graph: ContourGraph, evidence: Evidence) -> Array:
    """For each tick, its foot on a contour and the unit vector that points downhill."""
    is_tick = (evidence.prediction.details[..., TICK] > 127).view(np.uint8)
    _, _, statistics, centres = cv2.connectedComponentsWithStats(is_tick)
    tips = (centres[1:][statistics[1:, cv2.CC_STAT_AREA] >= LEAST_CELLS] + 0.5) * DETAIL_CELL_PX / evidence.scale
    tree = shapely.STRtree([stretch.shape for stretch in graph.stretches.values()])
    tip, line = tree.query_nearest(shapely.points(tips), LONGEST_STROKES * evidence.stroke_px, all_matches=False)
    stems = shapely.shortest_line(tree.geometries[line], shapely.points(tips[tip]))
    feet, ends = np.moveaxis(shapely.get_coordinates(stems).reshape(-1, 2, 2), 1, 0)
    return np.stack([feet, unit(ends - feet)], axis=1)
