"""What there is to know about free ends."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from core.repair.neighbours import Neighbours, find_neighbours, line_key
from core.repair.site import Site
from core.topology.parts import Node
from core.topology.polylines import Measured
from models.arrays import KINDS, Array, dot, unit

TAIL_STROKES = np.array([0, 0.7, 1.4, 2.2, 3, 4.5, 6, 9, 13, 18, 25])
NEAR, MIDDLE, FAR = 3, 5, 7
AHEAD_STROKES = np.array([0.7, 1.5, 3, 5, 8, 12])
CROWD_STROKES = 12


@dataclass
class Ends:
    nodes: list[Node]
    lines: Array  # named by `line_key`
    kinds: Array
    tails: Array  # points back along the line, at TAIL_STROKES
    headings: Array  # out of the line
    neighbours: Neighbours
    neighbours_behind: Neighbours  # further back, where a raggedly cut bundle is still whole
    features: Array

    @property
    def points(self) -> Array:
        return self.tails[:, 0]


def tails_of(site: Site, nodes: list[Node], strokes: Array = TAIL_STROKES) -> Array:
    """For each end, the points so far back along its line."""
    return _measured_tails(site, nodes).at(np.arange(len(nodes))[:, None], strokes * site.stroke_px)


def _measured_tails(site: Site, nodes: list[Node]) -> Measured:
    # No tail is longer than this many vertices, and whole lines would be slow to measure.
    return Measured([site.graph.line_ending_at(node).points_from(node)[:40] for node in nodes])


def describe_ends(site: Site, nodes: list[Node]) -> Ends:
    graph, evidence = site.graph, site.evidence
    lines = [graph.line_ending_at(node) for node in nodes]
    measured = _measured_tails(site, nodes)
    tails = measured.at(np.arange(len(nodes))[:, None], TAIL_STROKES * site.stroke_px)
    tails[:, 0] = points = graph.positions(nodes)
    near, far = unit(points - tails[:, NEAR]), unit(tails[:, NEAR - 1] - tails[:, FAR])
    flow = evidence.flow(points)
    headings = unit(near + 0.7 * flow * dot(flow, near)[:, None])

    behind = unit(tails[:, 1] - tails[:, NEAR + 1]) + 0.2 * near
    looks = find_neighbours(
        site,
        np.vstack([tails[:, NEAR - 1], tails[:, FAR]]),
        unit(np.vstack([behind, far + tails[:, FAR - 1] - tails[:, FAR + 1]])),
    )
    neighbours, neighbours_behind = (
        Neighbours(*half) for half in zip(*(np.split(each, 2) for each in looks), strict=True)
    )
    ahead = points[:, None] + headings[:, None] * AHEAD_STROKES[:, None] * site.stroke_px
    strength, kinds = evidence.probability(tails), np.array([KINDS.index(line.kind) for line in lines], int)
    crowd = KDTree(points).query_ball_point(points, CROWD_STROKES * site.stroke_px, return_length=True)
    further_back = measured.at(np.arange(len(nodes))[:, None], measured.lengths[:, None] * np.linspace(0.1, 1, 10))
    features = np.column_stack(
        [
            np.log1p(np.array([line.length_px for line in lines]) / site.stroke_px).clip(max=6),
            dot(near, far),
            np.abs(dot(unit(flow), near)),
            np.hypot(*flow.T),
            strength[:, 1:MIDDLE].mean(axis=1),
            strength[:, MIDDLE:].mean(axis=1),
            strength[:, 1:].min(axis=1),
            np.log(1.01 - np.sort(evidence.probability(further_back), axis=1)[:, [1, 5]]),
            np.log(1.01 - strength[:, [NEAR, MIDDLE, FAR]]),
            np.log(evidence.probability(ahead)[:, :5] + 0.01),
            dot(far, unit(tails[:, FAR] - tails[:, -1])),
            np.hypot(*(tails[:, 0] - tails[:, FAR]).T) / site.stroke_px,
            evidence.in_number(ahead).max(axis=1),
            evidence.in_number(tails[:, :MIDDLE]).mean(axis=1),
            np.log(evidence.at_stop(np.hstack([tails[:, [0, NEAR]], ahead[:, 1:]])) + 0.01),
            np.eye(len(KINDS))[kinds, 1:],
            (evidence.kind(tails) == KINDS.index("intermediate")).mean(axis=1),
            np.log(np.sort(neighbours.strokes_away[..., 0], axis=1)),
            np.sort(neighbours.strength, axis=1),
            np.log(crowd),
            np.log(evidence.doubt(points) + 0.01),
            np.log1p(site.strokes_to_edge(points).clip(max=30)),
            np.full(len(nodes), evidence.is_from_network),
        ]
    )
    keys = np.array([line_key(site, line.ids[0]) for line in lines], int)
    return Ends(nodes, keys, kinds, tails, headings, neighbours, neighbours_behind, features)
