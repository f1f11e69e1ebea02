"""Finding a graph's faults, and grouping them into errors."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import shapely
from pydantic import BaseModel, Field
from scipy.spatial import KDTree

from core.topology.checks.dangle import is_dangle
from core.topology.checks.intersection import is_intersection
from core.topology.graph import ContourGraph, Delta
from core.topology.parts import Node, node_at, places_of
from core.topology.polylines import mean_by, single_linkage
from models.arrays import Array

type FaultType = Literal["dangle", "intersection"]


class Rules(BaseModel, frozen=True):
    """The contour paper's distances, in ground metres."""

    truth_end_m: float = Field(15, ge=0)
    group_m: float = Field(10, ge=0)
    border_m: float = Field(25, ge=0)
    keep_junctions: bool = False  # for roads, rivers and other lines that may meet


@dataclass(frozen=True)
class Yardstick:
    """What a sheet's lines are held against. All but the rules is in pixels."""

    rules: Rules
    to_metres: Array
    edge: shapely.Polygon | None = None
    truth_ends: Array | None = None


class Error(NamedTuple):
    """A group of faults. It is an intersection if any of them is."""

    point: Array
    type: FaultType
    fault_count: int


class Inspector:
    """Keeps a graph's faults up to date, looking again only at what changes."""

    def __init__(self, graph: ContourGraph, yardstick: Yardstick) -> None:
        self.graph, self.yardstick = graph, yardstick
        self.faults: dict[Node, FaultType] = {}
        self._truth_ends = None if yardstick.truth_ends is None else KDTree(self._metres(yardstick.truth_ends))
        self._counted_area = None
        if yardstick.edge is not None:
            self._counted_area = shapely.transform(yardstick.edge, self._metres).buffer(-yardstick.rules.border_m)
        self._inspect(graph.network)

    def recheck(self, delta: Delta) -> set[Node]:
        """Return the nodes whose verdict changed."""
        nodes = delta.nodes()
        for mark in delta.marked | delta.unmarked:
            points = np.array(mark.points)
            nodes.add(node_at(points[0]))
            if mark.type == "area":
                nodes.update(*(self.graph.stretches[key].nodes for key in self.graph.ids_near(points, 0)))
        before = {node: self.faults.pop(node, None) for node in nodes}
        self._inspect(nodes)
        return {node for node in nodes if self.faults.get(node) != before[node]}

    def errors(self) -> list[Error]:
        if not self.faults:
            return []
        groups, places = self._groups(), places_of(list(self.faults))
        centres = np.column_stack([mean_by(groups, axis) for axis in places.T])
        crossings = np.bincount(groups, [kind == "intersection" for kind in self.faults.values()])
        return [
            Error(centre, "intersection" if crossed else "dangle", int(count))
            for centre, crossed, count in zip(centres, crossings, np.bincount(groups), strict=True)
        ]

    def counts(self) -> dict[str, int]:
        by_type = Counter(self.faults.values())
        errors = int(self._groups().max()) + 1 if self.faults else 0
        return {"errors": errors, "intersections": by_type["intersection"], "dangles": by_type["dangle"]}

    def _groups(self) -> Array:
        return single_linkage(self._metres(places_of(list(self.faults))), self.yardstick.rules.group_m)

    def _inspect(self, nodes: Iterable[Node]) -> None:
        found: dict[Node, FaultType] = {}
        for node in nodes:
            if not self.yardstick.rules.keep_junctions and is_intersection(self.graph, node):
                found[node] = "intersection"
            elif is_dangle(self.graph, node, has_truth=self._truth_ends is not None):
                found[node] = "dangle"
        points = self.graph.positions(found)
        is_excused = np.zeros(len(found), bool)
        if self._counted_area is not None:
            is_excused |= ~shapely.contains_xy(self._counted_area, self._metres(points))
        if self._truth_ends is not None:
            is_near = self._truth_ends.query(self._metres(points))[0] <= self.yardstick.rules.truth_end_m
            is_excused |= is_near & np.array([kind == "dangle" for kind in found.values()], bool)
        for area in (mark for mark in self.graph.marks if mark.type == "area"):
            is_excused |= shapely.intersects_xy(area.shape, points)
        self.faults.update(fault for fault, excused in zip(found.items(), is_excused, strict=True) if not excused)

    def _metres(self, pixels: Array) -> Array:
        return pixels @ self.yardstick.to_metres.T
