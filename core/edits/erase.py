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


def erase(site: Site, gesture: Gesture) -> Edit:
    erased = parts_inside(site.graph, gesture.lasso())
    if not erased:
        raise Refused("There are no lines inside that area.")
    return Edit("erase", erased)


def parts_inside(graph: ContourGraph, area: shapely.Geometry) -> tuple[Stretch, ...]:
    stretches = [graph.stretches[key] for key in graph.ids_near(np.reshape(area.bounds, (2, 2)), 0)]
    return tuple(
        replace(stretch, points=points)
        for stretch in stretches
        for part in [line_parts(stretch.shape.intersection(area))]
        for points in to_polylines(part[shapely.length(part) > 0.01])
    )
