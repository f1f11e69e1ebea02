"""A sheet that browsers have open, and the exchange that keeps them in step."""

import threading
from collections import OrderedDict, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import ceil
from typing import NamedTuple

from core.jobs.board import unfinished_jobs
from core.jobs.tasks import ExtractAgain
from core.problems import Problem
from core.relief.heights import Heights
from core.review.desk import Change, Desk
from core.review.operators import Claims, place_of, set_place
from core.review.queue import Queue, curve_position, fault_from
from core.review.sweep import reviewed_screens, screens
from core.store import log
from core.topology.graph import Delta
from core.topology.parts import Node
from pages.common import workspace
from pages.editor import payloads
from pages.editor.actions import Offers, perform
from pages.editor.messages import Exchange
from pages.editor.payloads import Json

MOST_OPEN_SHEETS = 8
CARDS_AHEAD = 7
# A browser that is further behind than this gets the whole sheet again.
MOST_RECENT_CHANGES = 200
USUAL_SECONDS_PER_ERROR = 4
# Until this many errors are settled, the usual pace counts for more than the operator's own.
PACE_WEIGHT = 10


class Recent(NamedTuple):
    revision: int  # the one that it made
    author: str
    change: Change


class OpenSheet:
    def __init__(self, sheet_id: str, earlier: OpenSheet | None = None) -> None:
        self.desk = Desk(workspace(), sheet_id)
        self.queue = Queue(self.desk)
        self.offers: Offers = earlier.offers if earlier else Offers()
        self.claims: Claims = earlier.claims if earlier else Claims()
        self.heights_by_revision: dict[int, Heights] = {}  # the latest only
        self._recent: deque[Recent] = deque(maxlen=MOST_RECENT_CHANGES)

    def act(self, message: Exchange, author: str) -> list[str]:
        """Carry out the actions, and return the reasons for those refused."""
        desk, refusals = self.desk, []
        unseen = {
            node: recent.author
            for recent in self._since(message.revision)
            for node in (recent.change.delta.nodes() if recent.author != author else ())
        }
        for action in message.actions:
            if log.has_batch(desk.sheet, action.key):
                continue
            try:
                if change := perform(self.queue, self.offers, action, author, unseen):
                    self.queue.follow(change)
                    self._recent.append(Recent(desk.sheet.revision, author, change))
                    if action.action == "undo" and (reopened := change.faults & desk.inspector.faults.keys()):
                        set_place(desk.sheet, author, min(reopened, key=curve_position))
            except Problem as problem:
                refusals.append(str(problem))
        return refusals

    def reply(self, message: Exchange, author: str) -> Json:
        missed, delta = self._since(message.revision), Delta()
        if message.revision is not None and message.revision + len(missed) == self.desk.sheet.revision:
            for recent in missed:
                delta.extend(recent.change.delta)
            changes = self._changes(delta, {node for recent in missed for node in recent.change.faults})
        else:
            changes = self._everything()
        cards = self._cards(message, author) if message.wants_cards else None
        return {"cards": cards, "progress": self._progress(author)} | changes

    def _since(self, revision: int | None) -> list[Recent]:
        return [recent for recent in self._recent if revision is not None and recent.revision > revision]

    def _cards(self, message: Exchange, author: str) -> list[Json]:
        sheet, others = self.desk.sheet, self.claims.of_others(author)
        taken: set[Node] = set().union(*others.values())
        # The error that an operator asks for is theirs to see, whoever else has it.
        asked = fault_from(message.showing) if message.showing else None
        start = asked or place_of(sheet, author) or self.queue.start_for(len(others))
        count = min(CARDS_AHEAD, max(1, ceil(sheet.open_errors / (1 + len(others)) / 2))) if others else CARDS_AHEAD
        cards = self.queue.cards(start, message.filter, count, taken - {asked} if asked else taken)
        self.claims.hold(author, {node for card in cards for node in (card.fault, *card.proposals[0].degrees)})
        if cards:
            with suppress(Problem):  # on a full disk, the sheet can still be looked at
                set_place(sheet, author, cards[0].fault)
        self.offers.remember([proposal for card in cards for proposal in card.proposals])
        return [payloads.card(card) for card in cards]

    def _changes(self, delta: Delta, faults: set[Node]) -> Json:
        return {
            "removed": [*delta.removed, *payloads.marks(delta.unmarked)],
            "lines": payloads.stretches(self.desk.graph, delta.added),
            "marks": payloads.marks(delta.marked),
            "faults": payloads.faults(self.desk, faults),
        }

    def _everything(self) -> Json:
        desk, sheet, graph = self.desk, self.desk.sheet, self.desk.graph
        about = {
            "width": sheet.width,
            "height": sheet.height,
            "strokePx": desk.frame.stroke_px,
            "neatline": [axis for corner in desk.frame.neatline for axis in corner],
            "bounds": desk.frame.edge.bounds,
            "screens": [box.bounds for box in screens(desk.frame)],
            "extraction": sheet.extraction_id,
            "scale": desk.details.scale,
            "interval": desk.details.settings.interval,
            "unit": desk.details.settings.unit,
            "hasTruth": bool(sheet.has_truth),
            "isScaleKnown": desk.frame.is_scale_known,
            "canGoBack": sheet.extraction_ids()[0] != sheet.extraction_id,
        }
        return {"sheet": about} | self._changes(Delta(graph.stretches, marked=graph.marks), set(desk.inspector.faults))

    def _progress(self, author: str) -> Json:
        sheet = self.desk.sheet
        settled = max(self.desk.details.first_counts["errors"] - sheet.open_errors, 0)
        pace_s = (sheet.operator_seconds + PACE_WEIGHT * USUAL_SECONDS_PER_ERROR) / (settled + PACE_WEIGHT)
        jobs = unfinished_jobs(workspace(), ExtractAgain, mentioning=sheet.id)
        return {
            "revision": sheet.revision,
            "status": sheet.status,
            "open": sheet.open_errors,
            "fixes": sheet.fixes,
            "share": settled / max(settled + sheet.open_errors, 1) if sheet.open_errors else 1,
            "secondsLeft": sheet.open_errors * pace_s,
            "reviewed": reviewed_screens(sheet),
            "others": sorted(self.claims.of_others(author)),
            "job": {"state": jobs[-1].state, "message": jobs[-1].message or "Waiting"} if jobs else None,
        }


_open_sheets: OrderedDict[str, OpenSheet] = OrderedDict()
_lock = threading.Lock()


@contextmanager
def opened(sheet_id: str) -> Iterator[OpenSheet]:
    """One request at a time. A sheet that another process has changed is read afresh."""
    with _lock:
        sheet = _open_sheets.pop(sheet_id, None)
        _open_sheets[sheet_id] = sheet = sheet if sheet and sheet.desk.is_current() else OpenSheet(sheet_id, sheet)
        if len(_open_sheets) > MOST_OPEN_SHEETS:
            _open_sheets.popitem(last=False)
        yield sheet
