"""A sheet that a browser has open, and the exchange that keeps the two in step."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from core.jobs.board import unfinished_jobs
from core.jobs.tasks import ExtractAgain
from core.problems import Problem
from core.review.desk import Desk
from core.review.queue import Queue, curve_position, fault_from, fault_id
from core.review.sweep import reviewed_screens, screens
from core.store import log
from core.topology.graph import Delta
from core.topology.parts import Node
from pages.common import workspace
from pages.editor import payloads
from pages.editor.actions import Offers, perform
from pages.editor.messages import Exchange
from pages.editor.payloads import Json

MOST_OPEN_SHEETS = 4
CARDS_AHEAD = 7
USUAL_SECONDS_PER_ERROR = 4
# Until this many errors are settled, the usual pace counts for more than the operator's own.
PACE_WEIGHT = 10


class OpenSheet:
    def __init__(self, sheet_id: str) -> None:
        self.desk = Desk(workspace(), sheet_id)
        self.queue = Queue(self.desk)
        self.offers = Offers()

    def exchange(self, message: Exchange) -> Json:
        desk, is_in_step = self.desk, message.revision == self.desk.sheet.revision
        delta, refusals = Delta(), []
        faults: set[Node] = set()
        for action in message.actions:
            try:
                if not log.has_batch(desk.sheet, action.key) and (change := perform(self.queue, self.offers, action)):
                    self.queue.follow(change)
                    delta.extend(change.delta)
                    faults |= change.faults
                    if action.action == "undo" and (reopened := change.faults & desk.inspector.faults.keys()):
                        desk.sheet.update(cursor=fault_id(min(reopened, key=curve_position)))
            except Problem as problem:
                refusals.append(str(problem))
        changes = self._changes(delta, faults) if is_in_step else self._everything()
        return {"refusals": refusals, "cards": self._cards(message), "progress": self._progress()} | changes

    def _cards(self, message: Exchange) -> list[Json]:
        sheet = self.desk.sheet
        start = message.showing or sheet.cursor
        cards = self.queue.cards(fault_from(start) if start else None, message.filter, CARDS_AHEAD)
        if cards and fault_id(cards[0].fault) != sheet.cursor:
            sheet.update(cursor=fault_id(cards[0].fault))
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
            "screens": [box.bounds for box in screens(desk.frame)],
            "extraction": sheet.extraction_id,
            "scale": desk.details.scale,
            "hasTruth": bool(sheet.has_truth),
            "isScaleKnown": desk.frame.is_scale_known,
            "canGoBack": sheet.extraction_ids()[0] != sheet.extraction_id,
        }
        return {"sheet": about} | self._changes(Delta(graph.stretches, marked=graph.marks), set(desk.inspector.faults))

    def _progress(self) -> Json:
        sheet = self.desk.sheet
        settled = max(self.desk.details.first_counts["errors"] - sheet.open_errors, 0)
        pace_s = (sheet.operator_seconds + PACE_WEIGHT * USUAL_SECONDS_PER_ERROR) / (settled + PACE_WEIGHT)
        jobs = [
            j for j in unfinished_jobs(workspace()) if isinstance(j.task, ExtractAgain) and j.task.sheet_id == sheet.id
        ]
        return {
            "revision": sheet.revision,
            "status": sheet.status,
            "open": sheet.open_errors,
            "fixes": sheet.fixes,
            "share": settled / max(settled + sheet.open_errors, 1) if sheet.open_errors else 1,
            "secondsLeft": sheet.open_errors * pace_s,
            "reviewed": reviewed_screens(sheet),
            "job": {"state": jobs[-1].state, "message": jobs[-1].message or "Waiting"} if jobs else None,
        }


_open_sheets: OrderedDict[str, OpenSheet] = OrderedDict()
_lock = threading.Lock()


@contextmanager
def opened(sheet_id: str) -> Iterator[OpenSheet]:
    """One request at a time. A sheet that another process has changed is read afresh."""
    with _lock:
        sheet = _open_sheets.pop(sheet_id, None)
        _open_sheets[sheet_id] = sheet = sheet if sheet and sheet.desk.is_current() else OpenSheet(sheet_id)
        if len(_open_sheets) > MOST_OPEN_SHEETS:
            _open_sheets.popitem(last=False)
        yield sheet
