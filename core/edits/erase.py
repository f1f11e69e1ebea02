"""Erase everything inside a lasso."""

from dataclasses import replace

import numpy as np
import shapely

from core.edits.edit import Edit
from core.edits.gesture import Gesture
from core.problems import Refused
from core.repair.site import Site
from core.topology.graph import ContourGraph
from core.topology.parts import Stretch
from core.topology.polylines import line_parts, to_polylines
from models.arrays import Array

SLIVER_PX = 0.01


def erase(site: Site, gesture: Gesture) -> Edit:
    erased = parts_inside(site.graph, gesture.lasso())
    if not erased:
        raise Refused("There are no lines inside that area.")
    return Edit("erase", erased)


def parts_inside(graph: ContourGraph, area: shapely.Geometry) -> tuple[Stretch, ...]:
    stretches = [graph.stretches[key] for key in graph.ids_near(np.reshape(area.bounds, (2, 2)), 0)]
    return tuple(
        replace(stretch, points=_without_slivers(points, stretch))
        for stretch in stretches
        for part in [line_parts(stretch.shape.intersection(area))]
        for points in to_polylines(part[shapely.length(part) > 2 * SLIVER_PX])
    )


def _without_slivers(points: Array, stretch: Stretch) -> Array:
    """A part that all but reaches the stretch's end takes that too."""
    for index in (0, -1):
        if np.hypot(*(points[index] - stretch.points[index])) < SLIVER_PX:
            points[index] = stretch.points[index]
    return points
