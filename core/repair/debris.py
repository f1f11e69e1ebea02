"""Lines that are not contours."""

from itertools import compress

import numpy as np
import shapely
from scipy.spatial import KDTree

from core.repair.neighbours import find_neighbours
from core.repair.site import Site
from core.topology.parts import Line, places_of
from core.topology.polylines import evenly_spaced, to_shapes
from models.arrays import KINDS, Array, dot, unit

SAMPLES = 24
# An unconnected piece this short tells nothing about the ground, whatever it once was.
SPECK_STROKES = 5
# An operator who settles an end sees this far around it.
IN_SIGHT_STROKES = 30
SPLINTER_STROKES = 3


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


def needless_specks(site: Site) -> dict[Line, float]:
    """With the confidence that each is no contour. One that may be the only sign of a missed contour stays."""
    graph, least_px = site.graph, SPECK_STROKES * site.stroke_px
    specks = [line for line in graph.lines() if line.length_px < least_px and 1 in map(graph.degree, line.nodes)]
    if not specks:
        return {}
    queued = [node for node in site.loose_ends() if graph.line_ending_at(node).length_px >= least_px]
    others_px = KDTree(places_of(queued)).query(places_of([line.nodes[0] for line in specks]))[0]
    sure = debris_confidences(site, specks)
    is_needless = (sure > 0.5) | (others_px < IN_SIGHT_STROKES * site.stroke_px) | _is_beside_a_line(site, specks)
    return dict(compress(zip(specks, sure.tolist(), strict=True), is_needless))


def _is_beside_a_line(site: Site, specks: list[Line]) -> Array:
    """Then it is a splinter of that line."""
    own = {key for line in specks for key in line.ids}
    others = to_shapes([stretch.points for key, stretch in site.graph.stretches.items() if key not in own])
    middles = shapely.points(evenly_spaced([line.points for line in specks], 3)[:, 1])
    near = shapely.STRtree(others).query(middles, "dwithin", SPLINTER_STROKES * site.stroke_px)[0]
    return np.isin(np.arange(len(specks)), near)
