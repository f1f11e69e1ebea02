"""Draw a line through some clicks."""

import numpy as np

from core.edits.edit import Edit
from core.edits.gesture import Gesture
from core.edits.picking import snapped
from core.problems import Refused
from core.repair.site import Site
from core.topology.parts import Stretch
from models.arrays import Array, distances_along


def draw(site: Site, gesture: Gesture) -> Edit:
    """Its ends snap to lines. Ending where it began closes a ring."""
    points = gesture.points.copy()
    first, last = points[[0, -1]]
    points[0], points[-1] = (snapped(site.graph, point, gesture.reach_px) for point in (first, last))
    is_loop = distances_along(points)[-1] > 3 * gesture.reach_px and np.hypot(*(last - first)) <= gesture.reach_px
    if is_loop and np.array_equal(points[-1], last):
        points[-1] = points[0]
    return Edit("draw", drawn=(stretch_through(points),))


def stretch_through(points: Array) -> Stretch:
    distinct = points[np.r_[np.diff(distances_along(points)) > 0.05, True]]
    if len(distinct) < 2:
        raise Refused("A line needs two different points.")
    distinct[0] = points[0]
    return Stretch(distinct, origin="operator")
