"""The default vectorizer: follow the ridges of the probability."""

import cv2
import numpy as np

from core.topology.graph import ContourGraph
from core.topology.parts import Line, Node, Stretch
from core.tracing.skeleton import pixel_chains, thin
from core.tracing.smoothing import smooth
from models.arrays import Array, distances_along, values_at
from models.prediction import COSINE, DETAIL_CELL_PX, DIRECTION_UNIT, SINE, Prediction

CERTAIN, STRONG, WEAK = 235, 140, 8
# How sharply a ridge must fall away to its sides, as a share of its own height; but a high one in a close bundle
# has no room to fall far.
LEAST_CURVATURE, AMPLE_CURVATURE = np.float32(0.067), 5
BLUR_PX = 1.0
STRIP_PX, STRIP_OVERLAP_PX = 256, 6
# Lengths in working pixels, where a stroke is two or three wide.
SPUR_PX = 9
PINHOLE_PX = 24
SLIT_PX, SLIT_LENGTH_PX = 3, 40
SPECK_PX = 4


def trace_ridges(prediction: Prediction) -> list[Array]:
    """Lines in working pixels.

    1. A ridge, however faint, falls away on both sides of the contours' direction. That parts neighbours, makes
       no rung between them, and leaves a gap where the network only sees a blur.
    2. Pinholes close and spurs go. A small ring that stands alone is a hilltop, and stays.
    3. A weak ridge is kept only between strong ones.
    """
    probability = prediction.probability
    graph = ContourGraph(map(Stretch, pixel_chains(thin(_ridge_mask(prediction)))))
    for _ in range(2):
        _close_pinholes(graph)
        _prune_spurs(graph, probability)
    chains = [_without_weak_tails(graph, line, probability) for line in graph.lines()]
    return smooth([chain for chain in chains if len(chain) > 1], probability)


def _ridge_mask(prediction: Prediction) -> Array:
    """In strips, which stay in the processor's cache."""
    strips = []
    for top in range(0, len(prediction.probability), STRIP_PX):
        start, stop = max(top - STRIP_OVERLAP_PX, 0), top + STRIP_PX + STRIP_OVERLAP_PX
        probability = prediction.probability[start:stop]
        curvature = _curvature_across(probability, prediction.details[start // DETAIL_CELL_PX : stop // DETAIL_CELL_PX])
        is_ridge = (curvature >= np.minimum(LEAST_CURVATURE * probability, AMPLE_CURVATURE)) & (probability > WEAK)
        strips.append((is_ridge | (probability > CERTAIN))[top - start :][:STRIP_PX])
    return np.concatenate(strips)


def _curvature_across(probability: Array, details: Array) -> Array:
    """The second derivative at right angles to the contours, positive on a ridge."""
    cosine, sine = (
        cv2.resize(details[..., channel], probability.shape[::-1], interpolation=cv2.INTER_NEAREST)
        / np.float32(DIRECTION_UNIT)
        - 1
        for channel in (COSINE, SINE)
    )
    blurred = cv2.GaussianBlur(probability.astype(np.float32), (0, 0), BLUR_PX)
    xx, yy, xy = (cv2.Sobel(blurred, -1, *orders, ksize=1) for orders in ((2, 0), (0, 2), (1, 1)))
    return np.asarray((cosine * (xx - yy) - xx - yy) / 2 + sine * xy / 4)


def _close_pinholes(graph: ContourGraph) -> None:
    """Of the lines between two junctions, the shortest stays."""
    between: dict[frozenset[Node], list[Line]] = {}
    for line in graph.lines(key for node in graph.junctions() for key in graph.ids_at(node)):
        between.setdefault(frozenset(line.nodes), []).append(line)
    for nodes, lines in between.items():
        lines.sort(key=lambda line: line.length_px)
        is_loop = len(nodes) == 1
        for line in lines if is_loop else lines[1:]:
            outline = line.points if is_loop else np.vstack([line.points, lines[0].points_from(line.nodes[1])])
            if _is_pinhole(outline):
                for stretch_id in line.ids:
                    graph.remove(stretch_id)


def _is_pinhole(outline: Array) -> bool:
    """Small, or a slit: the two shoulders of one broad ridge."""
    perimeter_px = distances_along(outline)[-1]
    area = cv2.contourArea(outline.astype(np.float32))
    return bool(perimeter_px < PINHOLE_PX or (perimeter_px < SLIT_LENGTH_PX * 2 and area < SLIT_PX * perimeter_px / 2))


def _prune_spurs(graph: ContourGraph, probability: Array) -> None:
    """The shortest first, so that of a forked end one prong remains."""
    for line in sorted(map(graph.line_ending_at, graph.free_ends()), key=lambda line: line.length_px):
        is_branch = max(map(graph.degree, line.nodes)) > 2
        if is_branch and (line.length_px < SPUR_PX or np.median(values_at(probability, line.points)) < STRONG):
            for stretch_id in line.ids:
                graph.remove(stretch_id)


def _without_weak_tails(graph: ContourGraph, line: Line, probability: Array) -> Array:
    is_free = [graph.degree(node) == 1 for node in line.nodes]
    strong = np.flatnonzero(values_at(probability, line.points) >= STRONG)
    if not len(strong):
        return line.points[: 0 if any(is_free) or line.nodes[0] == line.nodes[1] else None]
    kept = line.points[strong[0] if is_free[0] else 0 : strong[-1] + 1 if is_free[1] else None]
    return kept[:0] if all(is_free) and len(kept) < SPECK_PX else kept
