"""The order in which an operator meets the faults, and the proposals for each."""

import time
from bisect import bisect_left, insort
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, compress, islice
from typing import Literal

from pydantic import BaseModel, Field
from scipy.spatial import KDTree

from core.repair.proposals import CONTEXT_STROKES, Proposal, propose
from core.review.desk import Change, Desk
from core.topology.errors import FaultType
from core.topology.parts import NODES_PER_PX, Node, places_of

CURVE_BITS = 16


class Filter(BaseModel):
    type: FaultType | None = None
    state: Literal["open", "skipped", "flagged"] | None = None
    least_confidence: float = Field(0, ge=0, le=1)
    most_confidence: float = Field(1, ge=0, le=1)


@dataclass
class Card:
    """One gap or junction to settle."""

    fault: Node
    type: FaultType
    proposals: list[Proposal]
    note: str | None  # None unless it was postponed


def fault_id(node: Node) -> str:
    return f"{node[0]}_{node[1]}"


def fault_from(text: str) -> Node:
    x, y = text.split("_")
    return int(x), int(y)


def curve_position(node: Node) -> int:
    """The place along a Hilbert curve, on which consecutive places are always close together."""
    x, y = (min(max(axis // NODES_PER_PX, 0), (1 << CURVE_BITS) - 1) for axis in node)
    position = 0
    for bit in reversed(range(CURVE_BITS)):
        right, down = x >> bit & 1, y >> bit & 1
        position = position << 2 | (3 * right) ^ down
        if not down:
            x, y = (~y, ~x) if right else (y, x)
    return position


class Queue:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._order = sorted((curve_position(node), node) for node in desk.inspector.faults)
        self._proposals: dict[Node, list[Proposal]] = {}
        rows = desk.sheet.workspace.rows(
            "SELECT fault, note FROM postponed WHERE sheet_id = ? ORDER BY time", desk.sheet.id
        )
        self.postponed: dict[Node, str] = {fault_from(fault): note for fault, note in rows}

    def follow(self, change: Change) -> None:
        for node in change.faults:
            key = (curve_position(node), node)
            index = bisect_left(self._order, key)
            if self._order[index : index + 1] == [key]:
                del self._order[index]
            if node in self.desk.inspector.faults:
                insort(self._order, key)
        # Proposals near a change may no longer be the best, or even possible.
        known, touched = list(self._proposals), places_of(list(change.delta.nodes() | change.faults))
        if known and len(touched):
            distances_px = KDTree(touched).query(places_of(known))[0]
            for node in compress(known, distances_px < CONTEXT_STROKES * self.desk.frame.stroke_px):
                del self._proposals[node]

    def postpone(self, faults: list[Node], note: str | None) -> None:
        """Send faults to the end of the queue. A note flags them; None keeps the one they have."""
        sheet = self.desk.sheet
        notes = {node: self.postponed.get(node, "") if note is None else note for node in faults}
        with sheet.workspace.transaction() as database:
            rows = [(sheet.id, fault_id(node), text, time.time()) for node, text in notes.items()]
            database.executemany("INSERT OR REPLACE INTO postponed VALUES (?, ?, ?, ?)", rows)
            self.desk.note_activity()
        self.postponed = {node: text for node, text in self.postponed.items() if node not in notes} | notes

    def proposals_for(self, faults: list[Node]) -> dict[Node, list[Proposal]]:
        graph = self.desk.graph
        missing = [
            node
            for node in faults
            if node not in self._proposals or not all(proposal.is_fresh(graph) for proposal in self._proposals[node])
        ]
        if missing:
            self._proposals |= propose(self.desk.site, missing)
        return {node: self._proposals[node] for node in faults}

    def cards(self, start: Node | None, wanted: Filter, count: int) -> list[Card]:
        """From `start` on, each card being what is left if the first proposals before it are taken."""
        faults, batch_size = self._from(start, wanted), 2 * count
        cards: list[Card] = []
        settled: set[Node] = set()
        while len(cards) < count and (batch := list(islice(faults, batch_size))):
            for node, proposals in self.proposals_for(batch).items():
                best = proposals[0]
                is_wanted = wanted.least_confidence <= best.confidence <= wanted.most_confidence
                if is_wanted and settled.isdisjoint([node, *best.degrees]) and len(cards) < count:
                    cards.append(Card(node, self.desk.inspector.faults[node], proposals, self.postponed.get(node)))
                    settled |= {node, *best.degrees}
            batch_size *= 4
        return cards

    def _from(self, start: Node | None, wanted: Filter) -> Iterator[Node]:
        faults = self.desk.inspector.faults
        index = bisect_left(self._order, (curve_position(start), start)) if start else 0
        onward = (node for _, node in chain(self._order[index:], self._order[:index]) if node not in self.postponed)
        first = [start] if start in self.postponed else []
        for node in chain(first, onward, (node for node in list(self.postponed) if node != start)):
            note = self.postponed.get(node)
            state = "open" if note is None else "flagged" if note else "skipped"
            if node in faults and wanted.type in (None, faults[node]) and wanted.state in (None, state):
                yield node
