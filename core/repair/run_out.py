"""Ends that stop short of the map's edge, and how likely it is that their contours run on to it."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import shapely

from core.repair.bridge_features import FAINT, ridge_features
from core.repair.bridges import Bridges
from core.repair.ends import Ends
from core.repair.paths import PATH_POINTS, flow_tracks
from core.repair.site import Site
from core.repair.true_ends import true_end_features
from core.topology.polylines import evenly_spaced, path_lengths
from models.arrays import Array, distances_along, dot, unit

REACH_STROKES = 45
STRAIGHT_HANDICAP = 1.3
TOLERANCE_PX = 0.2


@dataclass
class RunOuts:
    """None of them crosses a line."""

    rows: Array  # of the ends
    courses: list[Array]
    paths: Array  # the same, each with one number of points
    features: Array

    def with_bridges(self, bridges: Bridges, sure: Array) -> Array:
        """Add what else each end could be."""
        return np.hstack([self.features, true_end_features(bridges, sure)[self.rows]])


def find_run_outs(site: Site, ends: Ends, count: int | None = None) -> RunOuts:
    """For the first `count` ends, or for all."""
    found = _paths_to_edge(site, ends.points[:count], ends.headings[:count])
    rows, courses = np.array(list(found), int), list(found.values())
    paths = evenly_spaced(courses, PATH_POINTS)
    return RunOuts(rows, courses, paths, _path_features(site, paths, ends.headings[rows]))


def run_out_confidences(site: Site, run_outs: RunOuts, bridges: Bridges, bridge_confidences: Array) -> Array:
    return site.judges["run_out"].confidence(run_outs.with_bridges(bridges, bridge_confidences))


def _path_features(site: Site, paths: Array, headings: Array) -> Array:
    evidence, inner, tangents = site.evidence, paths[:, 1:-1], unit(np.gradient(paths, axis=1))
    lengths, flow = path_lengths(paths) / site.stroke_px, evidence.flow(inner)
    return np.column_stack(
        [
            np.log(lengths),
            # A contour that only grazes the edge may turn away before it gets there.
            site.strokes_to_edge(paths[:, 0]) / lengths,
            dot(headings, unit(paths[:, -1] - paths[:, 0])),
            ridge_features(evidence, inner, tangents[:, 1:-1], lengths),
            np.sort(np.abs(dot(flow, tangents[:, 1:-1])), axis=1)[:, [0, 5]],
            np.log(np.sort(evidence.at_stop(inner), axis=1)[:, [5, 10]] + FAINT),
            evidence.in_number(inner).mean(axis=1),
        ]
    )


def _paths_to_edge(site: Site, points: Array, headings: Array) -> dict[int, Array]:
    """For each end that can get there with nothing in its way, the path to the edge.

    It goes with the flow, or straight on where that is much shorter: close to the edge, the flow is the frame's.
    """
    rows, reach_px = np.flatnonzero(site.strokes_to_edge(points) < REACH_STROKES), REACH_STROKES * site.stroke_px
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
