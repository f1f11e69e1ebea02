"""The order in which an operator meets the faults, and the proposals for each."""

import time
from bisect import bisect_left, insort
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, compress, islice
from typing import Literal

from pydantic import BaseModel, Field
from scipy.spatial import KDTree

from core.relief.heights import Height, Heights
from core.relief.notices import Notice, NoticeType
from core.repair.bridges import CONTEXT_STROKES
from core.repair.proposals import Proposal, propose
from core.review.desk import Change, Desk
from core.review.height_fixes import joins_two_heights, notice_proposals
from core.topology.errors import FaultType
from core.topology.parts import NODES_PER_PX, Node, node_at, places_of

CURVE_BITS = 16
# Nearly every edit outdates all the proposals ahead. Only so many faults are worked out again: the rest can wait.
FRESH_FAULTS = 2


class Filter(BaseModel):
    type: FaultType | Literal["height"] | None = None
    state: Literal["open", "skipped", "flagged"] | None = None
    least_confidence: float = Field(0, ge=0, le=1)
    most_confidence: float = Field(1, ge=0, le=1)

    @property
    def is_by_confidence(self) -> bool:
        return (self.least_confidence, self.most_confidence) != (0, 1)


@dataclass
class Card:
    """One gap or junction to settle."""

    fault: Node
    type: FaultType | NoticeType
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
        self._outdated: set[Node] = set()
        self.notices: dict[Node, Notice] = {}
        self._heights: dict[int, Height] = {}
        rows = desk.sheet.workspace.rows(
            "SELECT fault, note FROM postponed WHERE sheet_id = ? ORDER BY time", desk.sheet.id
        )
        self.postponed: dict[Node, str] = {fault_from(fault): note for fault, note in rows}

    def learn(self, heights: Heights) -> None:
        """Heights are slow to work out, so the queue goes by the latest that it was given."""
        self._heights = heights.of_stretches()
        notices = {node_at(notice.point): notice for notice in heights.notices}
        order = sorted(notices, key=lambda node: (notices[node].type == "unlabelled", curve_position(node)))
        self.notices = {node: notices[node] for node in order}

    def start_for(self, operators_before: int) -> Node | None:
        """Each newcomer starts far from the others, at a golden-ratio step along the queue."""
        return self._order[int(operators_before * 0.618 % 1 * len(self._order))][1] if self._order else None

    def follow(self, change: Change) -> None:
        marked = {node_at(mark.points[0]) for mark in change.delta.marked}
        self.notices = {
            node: notice
            for node, notice in self.notices.items()
            if node not in marked and not (notice.line and change.delta.removed.keys() & notice.line.ids)
        }
        for node in change.faults:
            key = (curve_position(node), node)
            index = bisect_left(self._order, key)
            if self._order[index : index + 1] == [key]:
                del self._order[index]
            if node in self.desk.inspector.faults:
                insort(self._order, key)
        # A long line may have been cut far from the fault whose proposal would delete it.
        changed = change.delta.nodes()
        for node, proposals in list(self._proposals.items()):
            if any(not changed.isdisjoint(proposal.degrees) for proposal in proposals):
                del self._proposals[node]
        # Proposals near a change may no longer be the best, or even possible.
        known, touched = list(self._proposals), places_of(list(changed | change.faults))
        if known and len(touched):
            distances_px = KDTree(touched).query(places_of(known))[0]
            self._outdated.update(compress(known, distances_px < CONTEXT_STROKES * self.desk.frame.stroke_px))

    def postpone(self, faults: list[Node], note: str | None, author: str) -> None:
        """Send faults to the end of the queue. A note flags them; None keeps the one they have."""
        sheet = self.desk.sheet
        notes = {node: self.postponed.get(node, "") if note is None else note for node in faults}
        with sheet.workspace.transaction() as database:
            rows = [(sheet.id, fault_id(node), text, time.time()) for node, text in notes.items()]
            database.executemany("INSERT OR REPLACE INTO postponed VALUES (?, ?, ?, ?)", rows)
            self.desk.note_activity(author)
        self.postponed = {node: text for node, text in self.postponed.items() if node not in notes} | notes

    def proposals_for(self, faults: list[Node], fresh_count: int | None = None) -> dict[Node, list[Proposal]]:
        """Past the first `fresh_count` faults, proposals from before an edit nearby will do."""
        graph, outdated = self.desk.graph, self._outdated.intersection(faults[:fresh_count])
        if missing := [node for node in faults if node in outdated or node not in self._proposals]:
            self._proposals |= propose(self.desk.site, missing)
            self._outdated.difference_update(missing)
        return {
            node: [p for p in self._proposals[node] if not joins_two_heights(graph, p, self._heights)]
            or self._proposals[node]
            for node in faults
        }

    def unweighed(self) -> list[Node]:
        """The open faults whose proposals are missing or outdated, neighbours together."""
        faults = (node for _, node in self._order if node not in self.postponed)
        return [node for node in faults if node in self._outdated or node not in self._proposals]

    def cards(self, start: Node | None, wanted: Filter, count: int, taken: Collection[Node] = ()) -> list[Card]:
        """From `start` on, each card being what is left if the first proposals before it are taken."""
        if wanted.type == "height":
            return self._notice_cards(start, wanted, count, taken)
        cards: list[Card] = []
        settled, faults_per_card = set(taken), 2
        faults = (node for node in self._from(start, wanted) if node not in settled)
        while batch := list(islice(faults, faults_per_card * (count - len(cards)))):
            fresh_count = 0 if cards else FRESH_FAULTS
            if wanted.is_by_confidence:  # an outdated confidence would let the wrong faults through
                fresh_count = len(batch)
            for node, proposals in self.proposals_for(batch, fresh_count).items():
                best = proposals[0]
                is_wanted = wanted.least_confidence <= best.confidence <= wanted.most_confidence
                if is_wanted and settled.isdisjoint([node, *best.degrees]) and len(cards) < count:
                    cards.append(Card(node, self.desk.inspector.faults[node], proposals, self.postponed.get(node)))
                    settled |= {node, *best.degrees}
            faults_per_card *= 3
        return cards

    def _notice_cards(self, start: Node | None, wanted: Filter, count: int, taken: Collection[Node]) -> list[Card]:
        nodes = [node for node in self.notices if node not in taken and wanted.state in (None, self._state(node))]
        index = nodes.index(start) if start in nodes else 0
        nodes = sorted(nodes[index:] + nodes[:index], key=lambda node: node != start and node in self.postponed)
        stroke_px = self.desk.frame.stroke_px
        return [
            Card(
                node, self.notices[node].type, notice_proposals(self.notices[node], stroke_px), self.postponed.get(node)
            )
            for node in nodes[:count]
        ]

    def _from(self, start: Node | None, wanted: Filter) -> Iterator[Node]:
        faults = self.desk.inspector.faults
        index = bisect_left(self._order, (curve_position(start), start)) if start else 0
        onward = (node for _, node in chain(self._order[index:], self._order[:index]) if node not in self.postponed)
        first = [start] if start in self.postponed else []
        for node in chain(first, onward, (node for node in list(self.postponed) if node != start)):
            if node in faults and wanted.type in (None, faults[node]) and wanted.state in (None, self._state(node)):
                yield node

    def _state(self, node: Node) -> str:
        note = self.postponed.get(node)
        return "open" if note is None else "flagged" if note else "skipped"
