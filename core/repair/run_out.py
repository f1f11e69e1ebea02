"""Ends that stop just short of the map's edge."""

import numpy as np
import shapely

from core.repair.ends import Ends
from core.repair.site import Site
from models.arrays import Array


def paths_to_edge(site: Site, ends: Ends, reach_strokes: float) -> dict[int, Array]:
    """For each row of `ends` that heads for the edge with nothing in its way, the straight path there."""
    rows = np.flatnonzero(site.strokes_to_edge(ends.points) < reach_strokes)
    starts = ends.points[rows]
    rays = np.stack([starts, starts + ends.headings[rows] * reach_strokes * site.stroke_px], axis=1)
    hits = shapely.intersection(shapely.linestrings(rays), site.edge.exterior)
    is_hit = shapely.get_type_id(hits) == shapely.GeometryType.POINT
    is_hit &= ~shapely.is_empty(hits)
    paths = np.stack([starts[is_hit], shapely.get_coordinates(hits[is_hit])], axis=1)
    is_clear = ~site.is_blocked(paths)
    return dict(zip(rows[is_hit][is_clear].tolist(), paths[is_clear], strict=True))
