"""Ends that stop just short of the map's edge."""

from itertools import compress

import numpy as np
import shapely

from core.repair.paths import flow_tracks
from core.repair.site import Site
from models.arrays import Array, distances_along

STRAIGHT_HANDICAP = 1.3
TOLERANCE_PX = 0.2


def paths_to_edge(site: Site, points: Array, headings: Array, reach_strokes: float) -> dict[int, Array]:
    """For each end that can get there with nothing in its way, the path to the edge.

    It goes with the flow, or straight on where that is much shorter: close to the edge, the flow is the frame's.
    """
    rows, reach_px = np.flatnonzero(site.strokes_to_edge(points) < reach_strokes), reach_strokes * site.stroke_px
    points, headings = points[rows], headings[rows]
    straight = np.stack([points, points + headings * reach_px], axis=1)
    ways = []
    for tracks, handicap in (
        (straight, STRAIGHT_HANDICAP),
        (flow_tracks(site.evidence, points, headings, reach_px), 1),
    ):
        for row, track in zip(rows.tolist(), tracks, strict=True):
            if len(path := _up_to_edge(site, track)):
                ways.append((handicap * distances_along(path)[-1], row, path))
    clear = compress(ways, ~site.is_blocked([path for *_, path in ways]))
    return {row: path for _, row, path in sorted(clear, key=lambda way: -way[0])}


def _up_to_edge(site: Site, track: Array) -> Array:
    """Empty if it never gets there."""
    outside = int(shapely.contains_xy(site.edge, track).argmin())
    if not outside:
        return track[:0]
    hits = shapely.intersection(shapely.linestrings(track[outside - 1 : outside + 1]), site.edge.exterior)
    path = np.vstack([track[:outside], shapely.get_coordinates(hits)[:1]])
    return (
        shapely.get_coordinates(shapely.linestrings(path).simplify(TOLERANCE_PX)) if len(path) > outside else path[:0]
    )
