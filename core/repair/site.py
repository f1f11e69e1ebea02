"""Everything that a repair looks at."""

from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import shapely

from core.topology.graph import ContourGraph
from core.topology.parts import Mark, Node, places_of
from core.topology.polylines import to_shapes
from core.tracing.evidence import Evidence
from models.arrays import Array
from models.judge import Judge, load_judges

AT_EDGE_STROKES = 1.0


@dataclass
class Site:
    graph: ContourGraph
    evidence: Evidence
    edge: shapely.Polygon
    judges: dict[str, Judge] = field(default_factory=load_judges)

    @property
    def stroke_px(self) -> float:
        return self.evidence.stroke_px

    def strokes_to_edge(self, points: Array) -> Array:
        return np.asarray(shapely.distance(self.edge.exterior, shapely.points(points)) / self.stroke_px)

    def loose_ends(self) -> list[Node]:
        return self.loose_among(self.graph.free_ends())

    def loose_among(self, nodes: list[Node]) -> list[Node]:
        """The free ends that could lead on: not at the map's edge, and not marked by an operator."""
        graph = self.graph
        ends = [node for node in nodes if graph.degree(node) == 1]
        is_inside = self.strokes_to_edge(places_of(ends)) > AT_EDGE_STROKES
        return [node for node in compress(ends, is_inside) if Mark.true_end(graph.position(node)) not in graph.marks]

    def is_blocked(self, paths: list[Array]) -> Array:
        """Whether each path meets a line anywhere but at its own ends."""
        if not len(paths):
            return np.zeros(0, bool)
        inner, counts = np.concatenate(paths), np.array([len(path) for path in paths])
        firsts, lasts = np.cumsum(counts) - counts, np.cumsum(counts) - 1
        inner[[firsts, lasts]] += (inner[[firsts + 1, lasts - 1]] - inner[[firsts, lasts]]) * 0.02
        shapes = np.asarray(shapely.linestrings(inner, indices=np.repeat(np.arange(len(paths)), counts)))
        nearby = to_shapes([self.graph.stretches[key].points for key in self.graph.ids_near(inner, 0)])
        is_blocked = ~shapely.is_simple(shapes)
        is_blocked[shapely.STRtree(shapes).query(nearby, "intersects")[1]] = True
        return np.asarray(is_blocked)


def crossing_pairs(paths: list[Array] | Array) -> set[tuple[int, int]]:
    shapes = to_shapes(list(paths))
    return set(map(tuple, shapely.STRtree(shapes).query(shapes, "intersects").T.tolist()))
