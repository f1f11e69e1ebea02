"""The contour graph: stretches of line between nodes, in scan pixels."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import compress

import networkx as nx
import numpy as np
import shapely
from scipy.spatial import KDTree

from core.topology.parts import Line, Mark, Node, Stretch, places_of
from core.topology.polylines import to_shapes
from models.arrays import Array, distances_along

# Points this close are the same place.
TOUCH_PX = 1e-3


@dataclass
class Delta:
    """The net effect of some changes, by id."""

    added: dict[int, Stretch] = field(default_factory=dict)
    removed: dict[int, Stretch] = field(default_factory=dict)
    marked: set[Mark] = field(default_factory=set)
    unmarked: set[Mark] = field(default_factory=set)

    def extend(self, later: Delta) -> None:
        for stretch_id, stretch in later.removed.items():
            if self.added.pop(stretch_id, None) is None:
                self.removed[stretch_id] = stretch
        self.added |= later.added
        marked, unmarked = self.marked, self.unmarked
        self.marked = (marked - later.unmarked) | (later.marked - unmarked)
        self.unmarked = (unmarked - later.marked) | (later.unmarked - marked)

    def nodes(self) -> set[Node]:
        return {node for stretch in (*self.added.values(), *self.removed.values()) for node in stretch.nodes}


class ContourGraph:
    """Stretches meet only at nodes. A line is a chain of them through the nodes that have two.

    Joined stretches are not merged, so each keeps its own kind and attributes, and an edit is as
    small as what it changes.
    """

    def __init__(self, stretches: Iterable[Stretch] = (), marks: Iterable[Mark] = ()) -> None:
        self.network: nx.MultiGraph = nx.MultiGraph()
        self.stretches: dict[int, Stretch] = {}
        self.marks = set(marks)
        self._next_id = 0
        self._bounds = np.full((0, 4), np.nan)
        self._unmeasured: set[int] = set()
        self._lines: dict[int, Line] = {}
        self._delta: Delta | None = None
        for stretch in stretches:
            self.add(stretch)

    def add(self, stretch: Stretch, stretch_id: int | None = None) -> int:
        stretch_id = self._next_id if stretch_id is None else stretch_id
        self._next_id = max(self._next_id, stretch_id + 1)
        self._forget_lines_at(stretch)
        self.network.add_edge(*stretch.nodes, key=stretch_id, stretch=stretch)
        self.stretches[stretch_id] = stretch
        self._unmeasured.add(stretch_id)
        if self._delta:
            self._delta.added[stretch_id] = stretch
        return stretch_id

    def remove(self, stretch_id: int) -> Stretch:
        stretch = self.stretches.pop(stretch_id)
        self._forget_lines_at(stretch)
        self.network.remove_edge(*stretch.nodes, key=stretch_id)
        self.network.remove_nodes_from([node for node in stretch.nodes if not self.network[node]])
        self._unmeasured.add(stretch_id)
        if self._delta and self._delta.added.pop(stretch_id, None) is None:
            self._delta.removed[stretch_id] = stretch
        return stretch

    def split(self, stretch_id: int, distance_px: float, point: Array) -> tuple[int, int]:
        """Put a node at `point`, which lies `distance_px` along the stretch."""
        stretch = self.remove(stretch_id)
        along = distances_along(stretch.points)[1:-1]
        first, inner, last = stretch.points[0], stretch.points[1:-1], stretch.points[-1]
        head = np.vstack([first, inner[along < distance_px - TOUCH_PX], point])
        tail = np.vstack([point, inner[along > distance_px + TOUCH_PX], last])
        return self.add(replace(stretch, points=head)), self.add(replace(stretch, points=tail))

    @contextmanager
    def change(self, keep: bool = True) -> Iterator[Delta]:
        """Record what a block does, and take it all back if it fails or is only a trial."""
        assert self._delta is None, "changes do not nest"
        delta, marks, next_id = Delta(), self.marks.copy(), self._next_id
        self._delta = delta
        try:
            yield delta
            delta.marked, delta.unmarked = self.marks - marks, marks - self.marks
        except BaseException:
            keep = False
            raise
        finally:
            self._delta = None
            if not keep:
                self.marks, self._next_id = marks, next_id
                self._take_back_stretches(delta)

    def take_back(self, delta: Delta) -> None:
        self.marks = (self.marks - delta.marked) | delta.unmarked
        self._take_back_stretches(delta)

    def _take_back_stretches(self, delta: Delta) -> None:
        for stretch_id in delta.added:
            self.remove(stretch_id)
        for stretch_id, stretch in delta.removed.items():
            self.add(stretch, stretch_id)

    def ids_at(self, node: Node) -> list[int]:
        """One id for each stretch end at the node, so a ring's id comes twice."""
        # networkx's public views take five times as long, and this is the innermost loop.
        neighbours = self.network._adj.get(node, {})
        return [key for keys in neighbours.values() for key in keys] + list(neighbours.get(node, ()))

    def degree(self, node: Node) -> int:
        return len(self.ids_at(node))

    def position(self, node: Node) -> Array:
        return self.stretches[self.ids_at(node)[0]].points_from(node)[0]

    def positions(self, nodes: Iterable[Node]) -> Array:
        return np.array([self.position(node) for node in nodes]).reshape(-1, 2)

    def free_ends(self) -> list[Node]:
        return [node for node, degree in self.network.degree if degree == 1]

    def junctions(self) -> list[Node]:
        return [node for node, degree in self.network.degree if degree > 2]

    def ids_near(self, points: Array, reach_px: float) -> list[int]:
        """The stretches whose bounding boxes come within reach of the points' box."""
        (left, top), (right, bottom) = points.min(axis=0) - reach_px, points.max(axis=0) + reach_px
        x0, y0, x1, y1 = self._current_bounds().T
        return list(np.flatnonzero((x0 <= right) & (x1 >= left) & (y0 <= bottom) & (y1 >= top)).tolist())

    def nodes_near(self, nodes: list[Node], reach_px: float) -> list[Node]:
        """Those within reach of one of these, which need not be in the graph."""
        places = places_of(nodes)
        others = sorted({node for key in self.ids_near(places, reach_px) for node in self.stretches[key].nodes})
        return list(compress(others, KDTree(places).query(places_of(others))[0] <= reach_px))

    def ids_within(self, bounds: Array) -> list[int]:
        boxes = self._current_bounds()
        is_inside = (boxes[:, :2] >= bounds[:2] - TOUCH_PX) & (boxes[:, 2:] <= bounds[2:] + TOUCH_PX)
        return list(np.flatnonzero(is_inside.all(axis=1)).tolist())

    def line_of(self, stretch_id: int) -> Line:
        if stretch_id not in self._lines:
            start, end = self.stretches[stretch_id].nodes
            ahead, far_end = self._walk(stretch_id, end)
            behind, near_end = (
                ([], start) if far_end == start and self.degree(start) == 2 else self._walk(stretch_id, start)
            )
            ids = [*behind[::-1], stretch_id, *ahead]
            line = Line(ids, [self.stretches[key] for key in ids], (near_end, far_end))
            self._lines.update(dict.fromkeys(ids, line))
        return self._lines[stretch_id]

    def line_ending_at(self, node: Node) -> Line:
        return self.line_of(self.ids_at(node)[0])

    def lines(self, stretch_ids: Iterable[int] | None = None) -> list[Line]:
        return list(dict.fromkeys(map(self.line_of, self.stretches if stretch_ids is None else stretch_ids)))

    def _current_bounds(self) -> Array:
        """A row for each id, NaN if it is not in use. Measured only when asked for, and many at a time."""
        if self._unmeasured:
            if (missing := max(self._unmeasured) + 1 - len(self._bounds)) > 0:
                # Stored by column, which is how it is searched.
                self._bounds = np.asfortranarray(np.vstack([self._bounds, np.full((missing + 256, 4), np.nan)]))
            self._bounds[list(self._unmeasured)] = np.nan
            ids = [key for key in self._unmeasured if key in self.stretches]
            self._bounds[ids] = shapely.bounds(to_shapes([self.stretches[key].points for key in ids]))
            self._unmeasured.clear()
        return self._bounds

    def _walk(self, first_id: int, node: Node) -> tuple[list[int], Node]:
        ids, current = [], first_id
        while len(here := self.ids_at(node)) == 2:
            current = here[here[0] == current]
            if current == first_id:
                break
            ids.append(current)
            node = self.stretches[current].other_node(node)
        return ids, node

    def _forget_lines_at(self, stretch: Stretch) -> None:
        for node in stretch.nodes if self._lines else ():
            for stretch_id in self.ids_at(node):
                if line := self._lines.get(stretch_id):
                    for member in line.ids:
                        del self._lines[member]
