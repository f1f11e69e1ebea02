"""What a contour graph is made of."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import shapely

from models.arrays import Array, Kind

# A node is named by its place on a fine grid, so that its id survives edits elsewhere and restarts.
type Node = tuple[int, int]
NODES_PER_PX = 4096


def node_at(point: Array | tuple[float, float]) -> Node:
    return round(float(point[0]) * NODES_PER_PX), round(float(point[1]) * NODES_PER_PX)


def places_of(nodes: list[Node]) -> Array:
    return np.array(nodes, float).reshape(-1, 2) / NODES_PER_PX


@dataclass(frozen=True, eq=False)
class Stretch:
    points: Array
    kind: Kind | None = None  # None takes the kind of the line that it joins
    origin: Literal["source", "automatic", "operator"] = "source"
    confidence: float | None = None
    attributes: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def nodes(self) -> tuple[Node, Node]:
        return node_at(self.points[0].tolist()), node_at(self.points[-1].tolist())

    @cached_property
    def shape(self) -> shapely.LineString:
        return shapely.linestrings(self.points)

    @cached_property
    def length_px(self) -> float:
        steps = self.points[1:] - self.points[:-1]
        return float(np.hypot(steps[:, 0], steps[:, 1]).sum())

    @cached_property
    def bounds(self) -> Array:
        return shapely.bounds(self.shape)

    def other_node(self, node: Node) -> Node:
        return self.nodes[self.nodes[0] == node]

    def points_from(self, node: Node) -> Array:
        return self.points if self.nodes[0] == node else self.points[::-1]


@dataclass(frozen=True, eq=False)
class Line:
    """A continuous contour, from one free end or junction to the next, or all round a ring."""

    ids: list[int]
    stretches: list[Stretch]
    nodes: tuple[Node, Node]

    @cached_property
    def points(self) -> Array:
        parts: list[Array] = []
        node = self.nodes[0]
        for stretch in self.stretches:
            parts.append(stretch.points_from(node)[bool(parts) :])
            node = stretch.other_node(node)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    @cached_property
    def length_px(self) -> float:
        return sum(stretch.length_px for stretch in self.stretches)

    @cached_property
    def kind(self) -> Kind:
        lengths_px: Counter[Kind] = Counter()
        for stretch in self.stretches:
            if stretch.kind:
                lengths_px[stretch.kind] += stretch.length_px  # type: ignore[assignment]
        return lengths_px.most_common(1)[0][0] if lengths_px else "regular"

    @property
    def attributes(self) -> dict[str, Any]:
        """Those of its stretches. A value on which they disagree is unknown."""
        merged: dict[str, Any] = {}
        disputed = set()
        for stretch in self.stretches:
            disputed |= {name for name, value in stretch.attributes.items() if merged.setdefault(name, value) != value}
        return {name: value for name, value in merged.items() if name not in disputed}

    def points_from(self, node: Node) -> Array:
        return self.points if self.nodes[0] == node else self.points[::-1]


class Mark(NamedTuple):
    """What is known about a place.

    true_end  a contour truly stops here
    area      the outline of an area where all do
    height    the line here has the height `value`
    spot      the ground here has the height `value`
    passed    the heights here look wrong, but are as they should be
    """

    type: Literal["true_end", "area", "height", "spot", "passed"]
    points: tuple[tuple[float, float], ...]
    is_automatic: bool = False
    value: float | None = None

    @classmethod
    def at(cls, point: Array, mark_type: Literal["height", "spot", "passed"], value: float | None = None) -> Mark:
        return cls(mark_type, ((float(point[0]), float(point[1])),), False, value)

    @classmethod
    def true_end(cls, point: Array, is_automatic: bool = False) -> Mark:
        return cls("true_end", ((float(point[0]), float(point[1])),), is_automatic)

    @property
    def shape(self) -> shapely.Geometry:
        return shapely.Polygon(self.points) if self.type == "area" else shapely.Point(self.points[0])
