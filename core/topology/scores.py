"""How well lines agree with the truth. The error count alone would reward deleting them."""

from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from core.topology.graph import ContourGraph
from core.topology.polylines import Measured
from models.arrays import Array

MATCH_PX = 3
# A line that strays to another contour for less than this has not joined it.
LEAST_RUN_PX = 20
TRUTH_SAMPLES_PER_PX = 4


def score(graph: ContourGraph, truth: ContourGraph, area: shapely.Polygon | None = None) -> dict[str, Any]:
    """Truth outside `area` is not expected to be found."""
    lines, true_stretches = graph.lines(), list(truth.stretches.values())
    if not lines:
        return {"wrong_joins": 0, "completeness": 0.0, "correctness": 0.0, "length_ratio": 0.0, "offset_px": None}
    traced, true = Measured([line.points for line in lines]), Measured([s.points for s in true_stretches])
    points, owners = traced.every(1)
    true_points, true_owners = true.every(1 / TRUTH_SAMPLES_PER_PX)
    if area is not None and (is_inside := shapely.intersects_xy(area, true_points)).any():
        true_points, true_owners = true_points[is_inside], true_owners[is_inside]
    offsets_px, nearest = _index(true_points).query(points, distance_upper_bound=MATCH_PX, workers=-1)
    misses_px, _ = _index(points).query(true_points[::TRUTH_SAMPLES_PER_PX], distance_upper_bound=MATCH_PX, workers=-1)
    is_matched = np.isfinite(offsets_px)
    owners, matches = owners[is_matched], true_owners[nearest[is_matched]]

    heights = np.array([s.attributes.get("elevation", np.nan) for s in true_stretches], float)[matches]
    has_height = np.isfinite(heights)
    kinds = np.array([line.kind for line in lines])[owners]
    true_kinds = np.array([s.kind or "" for s in true_stretches])[matches]
    given = np.array([line.attributes.get("elevation", np.nan) for line in lines], float)[owners]
    is_right, about_heights = np.isclose(given, heights), {}
    if has_height.any() and np.isfinite(given).any():
        shares = {"elevation_right": is_right, "elevation_wrong": ~is_right & np.isfinite(given)}
        about_heights = {name: round(float(flags[has_height].mean()), 4) for name, flags in shares.items()}
    return {
        "wrong_joins": _height_changes(owners[has_height], heights[has_height]) if has_height.any() else None,
        "completeness": round(float(np.isfinite(misses_px).mean()), 4),
        "correctness": round(float(is_matched.mean()), 4),
        "length_ratio": round(float(traced.lengths.sum() / len(true_points) * TRUTH_SAMPLES_PER_PX), 4),
        "offset_px": round(float(offsets_px[is_matched].mean()), 3) if is_matched.any() else None,
        "kind_recall": {
            str(kind): round(float((kinds[true_kinds == kind] == kind).mean()), 3)
            for kind in np.unique(true_kinds)
            if kind
        },
    } | about_heights


def _index(points: Array) -> KDTree:
    return KDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)


def _height_changes(owners: Array, heights: Array) -> int:
    samples = np.column_stack([owners, heights])
    begins_run = np.r_[True, (samples[1:] != samples[:-1]).any(axis=1)]
    run_lengths_px = np.bincount(np.cumsum(begins_run) - 1)
    line, height = samples[begins_run][run_lengths_px >= LEAST_RUN_PX].T
    return int(np.sum((line[1:] == line[:-1]) & (height[1:] != height[:-1])))
