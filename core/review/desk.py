"""A sheet held open for editing."""

import getpass
import time
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from typing import NamedTuple

from core.edits.edit import Edit, apply_edit
from core.problems import Refused
from core.relief.heights import Heights, find_heights
from core.relief.notices import unexcused
from core.repair.site import Site
from core.store import log
from core.store.notices import stored_notices
from core.store.sheets import Status, sheet_by_id
from core.store.workspace import Workspace
from core.topology.errors import Inspector
from core.topology.graph import ContourGraph, Delta
from core.topology.parts import Node
from core.tracing.evidence import Evidence, evidence_of_lines, load_prediction

# A longer pause between two actions is a break, not work.
LONGEST_PAUSE_S = 120


class Step(NamedTuple):
    edit: Edit
    apply: Callable[[ContourGraph], Delta]
    reverts: int | None = None

    @classmethod
    def of(cls, edit: Edit, reverts: int | None = None) -> Step:
        return cls(edit, lambda graph: apply_edit(graph, edit), reverts)


class Change(NamedTuple):
    delta: Delta
    faults: set[Node]  # those that appeared, went or changed type
    edits: list[Edit]


@cache
def local_author() -> str:
    return getpass.getuser()


class Desk:
    """Every change goes through `commit`, which keeps the graph, its faults and the store in step."""

    def __init__(self, workspace: Workspace, sheet_id: str) -> None:
        with workspace.transaction("DEFERRED"):
            self.sheet = sheet_by_id(workspace, sheet_id)
            self.details = self.sheet.details()
            self.graph = self.sheet.load_graph()
        self.frame = self.details.frame
        self.truth = self.sheet.load_truth()
        self.inspector = Inspector(self.graph, self.frame.yardstick(self.details.settings.rules, self.truth))

    @cached_property
    def site(self) -> Site:
        sheet, stroke_px = self.sheet, self.frame.stroke_px
        if self.details.scale is None:
            evidence = evidence_of_lines(self.graph, (sheet.height, sheet.width), stroke_px)
        else:
            evidence = Evidence(load_prediction(sheet.folder / sheet.extraction_id), self.details.scale, stroke_px)
        return Site(self.graph, evidence, self.frame.edge)

    def height_finder(self) -> Callable[[], Heights]:
        """It holds the lines as they are now, so that it can be run while edits go on."""
        lines, marks, stored = self.graph.lines(), self.graph.marks.copy(), stored_notices(self.sheet)
        clues, settings, stroke_px = self.details.clues, self.details.settings, self.frame.stroke_px

        def find() -> Heights:
            heights = find_heights(lines, marks, clues, stroke_px, settings.interval, settings.unit)
            heights.notices += unexcused(stored, marks, stroke_px)
            return heights

        return find

    def is_current(self) -> bool:
        """False once another process has changed the lines."""
        stored = sheet_by_id(self.sheet.workspace, self.sheet.id)
        if stored.revision == self.sheet.revision:
            self.sheet = stored
        return self.sheet is stored

    def commit(
        self, steps: Iterable[Step], batch: str, origin: log.Origin, author: str, skip_refused: bool = False
    ) -> Change:
        """Apply and store the steps as one, or change nothing. A batch that is resent is ignored."""
        total, done, before = Delta(), [], dict(vars(self.sheet))
        try:
            with self.sheet.workspace.transaction():
                if log.has_batch(self.sheet, batch):
                    return Change(total, set(), [])
                if not self.is_current():
                    raise Refused("The sheet has been changed elsewhere. Look again, and repeat if need be.")
                for step in steps:
                    try:
                        total.extend(step.apply(self.graph))
                        done.append((step.edit, step.reverts))
                    except Refused:
                        if not skip_refused:
                            raise
                faults = self.inspector.recheck(total)
                log.append(self.sheet, done, batch, origin, author)
                self.sheet.store_delta(total)
                self.record_progress()
                self.note_activity(author)
        except BaseException:
            self.graph.take_back(total)
            self.inspector.recheck(total)
            vars(self.sheet).update(before)
            raise
        return Change(total, faults, [edit for edit, _ in done])

    def record_progress(self) -> None:
        fixes = log.count(self.sheet, f"{log.BY_PEOPLE} AND is_active AND reverts IS NULL")
        open_errors = self.inspector.counts()["errors"]
        self.sheet.update(revision=self.sheet.revision + 1, open_errors=open_errors, fixes=fixes)
        if open_errors and self.sheet.status == "done":
            self.sheet.update(status="in_review")

    def set_status(self, status: Status) -> None:
        if status == "done" and self.sheet.open_errors:
            raise Refused("A sheet is done only when it has no open errors.")
        self.sheet.update(status=status)

    def note_activity(self, author: str) -> None:
        sheet, now = self.sheet, time.time()
        with sheet.workspace.transaction() as database:
            last = sheet.workspace.value(
                "SELECT active_at FROM operators WHERE sheet_id = ? AND author = ?", sheet.id, author
            )
            statement = (
                "INSERT INTO operators VALUES (?, ?, NULL, ?) ON CONFLICT DO UPDATE SET active_at = excluded.active_at"
            )
            database.execute(statement, (sheet.id, author, now))
            pause_s = now - (last or 0)
            worked_s = sheet.operator_seconds + (pause_s if 0 < pause_s < LONGEST_PAUSE_S else 0)
            sheet.update(
                active_at=now, operator_seconds=worked_s, status="in_review" if sheet.status == "new" else sheet.status
            )
