"""The default vectorizer: follow the ridges of the probability."""

import cv2
import numpy as np

from core.topology.graph import ContourGraph
from core.topology.parts import Line, Stretch
from core.tracing.skeleton import pixel_chains, thin
from core.tracing.smoothing import smooth
from models.arrays import Array, values_at

CERTAIN, STRONG, WEAK = 235, 140, 85
LEAST_RISE = 3
# Lengths in working pixels, where a stroke is two or three wide.
SPUR_PX = 6
PINHOLE_PX = 16
SPECK_PX = 4


def trace_ridges(probability: Array) -> list[Array]:
    """Lines in working pixels.

    1. A ridge is above the weak threshold and rises above its surroundings. That parts neighbours, and
       leaves a gap where the network only sees a blur.
    2. Pinholes close and spurs go. A small ring that stands alone is a hilltop, and stays.
    3. A weak ridge is kept only between strong ones.
    """
    graph = ContourGraph(map(Stretch, pixel_chains(thin(_ridge_mask(probability)))))
    _close_pinholes(graph)
    for _ in range(2):
        _prune_spurs(graph, probability)
    chains = [_without_weak_tails(graph, line, probability) for line in graph.lines()]
    return smooth([chain for chain in chains if len(chain) > 1], probability)


def _ridge_mask(probability: Array) -> Array:
    rise = cv2.subtract(cv2.GaussianBlur(probability, (3, 3), 0.5), cv2.GaussianBlur(probability, (5, 5), 1.2))
    return np.asarray((probability > WEAK) & (rise >= LEAST_RISE) | (probability > CERTAIN))


def _close_pinholes(graph: ContourGraph) -> None:
    for node in graph.junctions():
        for other, parallel in list(graph.network[node].items()) if node in graph.network else ():
            by_length = sorted(parallel, key=lambda key: graph.stretches[key].length_px)
            for stretch_id in by_length if other == node else by_length[1:]:
                if graph.stretches[stretch_id].length_px < PINHOLE_PX / (1 + (other != node)):
                    graph.remove(stretch_id)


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
