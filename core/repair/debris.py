"""Lines that are not contours."""

import numpy as np

from core.repair.neighbours import find_neighbours
from core.repair.site import Site
from core.topology.parts import Line, Node
from core.topology.polylines import evenly_spaced
from models.arrays import KINDS, Array, dot, unit

SAMPLES = 24
SPECK_STROKES = 5


def is_on_speck(site: Site, ends: list[Node]) -> Array:
    """A speck is too short to tell where it leads. Most lie on a faint contour, so they are left to the operator."""
    return np.array([site.graph.line_ending_at(end).length_px < SPECK_STROKES * site.stroke_px for end in ends], bool)


def debris_features(site: Site, lines: list[Line]) -> Array:
    evidence, count = site.evidence, len(lines)
    points, lengths_px = evenly_spaced([line.points for line in lines], SAMPLES), np.array([x.length_px for x in lines])
    tangents, flow, strength = unit(np.gradient(points, axis=1)), evidence.flow(points), evidence.probability(points)
    thirds = [SAMPLES // 6, SAMPLES // 2, -SAMPLES // 6]
    beside = find_neighbours(site, points[:, thirds].reshape(-1, 2), unit(flow + 1e-3)[:, thirds].reshape(-1, 2))
    degrees = np.array([[site.graph.degree(node) for node in line.nodes] for line in lines]).reshape(-1, 2)
    bridged_px = [sum(s.length_px for s in line.stretches if s.origin != "source") for line in lines]
    return np.column_stack(
        [
            np.log1p(lengths_px / site.stroke_px).clip(max=7),
            np.hypot(*(points[:, 0] - points[:, -1]).T) / lengths_px,
            bridged_px / lengths_px,
            (degrees == 1).sum(axis=1),
            (degrees > 2).sum(axis=1),
            np.sort(strength, axis=1)[:, [2, 6, 12, 18, 23]],
            np.abs(dot(unit(flow), tangents)).mean(axis=1),
            np.hypot(flow[..., 0], flow[..., 1]).mean(axis=1),
            evidence.in_number(points).mean(axis=1),
            np.log(evidence.doubt(points[:, SAMPLES // 2]) + 0.01),
            dot(tangents[:, 1:], tangents[:, :-1]).mean(axis=1),
            np.log(np.sort(evidence.at_stop(points), axis=1)[:, [2, 12, 23]] + 0.01),
            evidence.on_tick(points).mean(axis=1),
            np.eye(len(KINDS))[evidence.kind(points)].mean(axis=1)[:, 1:],
            np.log(np.sort(beside.strokes_away[..., 0], axis=1)).reshape(count, 3, 2).mean(axis=1),
            np.sort(beside.strength, axis=1).reshape(count, 3, 2).mean(axis=1),
            np.log1p(site.strokes_to_edge(points[:, [0, -1]]).min(axis=1).clip(max=30)),
            np.full(count, evidence.is_from_network),
        ]
    )


def debris_confidences(site: Site, lines: list[Line]) -> Array:
    return site.judges["debris"].confidence(debris_features(site, lines))
