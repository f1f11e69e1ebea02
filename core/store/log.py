"""The log of a sheet's edits."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from core.edits.edit import Edit
from core.store.records import edit_from, edit_text
from core.store.sheets import Sheet

# An operator looked at an "operator" edit, but not at each of a "bulk" one.
type Origin = Literal["automatic", "operator", "bulk", "undo", "redo"]
BY_PEOPLE = "origin IN ('operator', 'bulk')"


@dataclass
class Entry:
    id: int
    extraction_id: str
    batch: str
    origin: Origin
    author: str
    time: float
    reverts: int | None
    is_active: bool
    record: str

    @cached_property
    def edit(self) -> Edit:
        return edit_from(self.record)


def entries(sheet: Sheet, condition: str, *values: Any, order: str = "id") -> list[Entry]:
    """`condition` and `order` are SQL from this program, never from a user."""
    query = f"SELECT * FROM edits WHERE extraction_id = ? AND {condition} ORDER BY {order}"
    return [Entry(**row) for row in sheet.workspace.rows(query, sheet.extraction_id, *values)]


def count(sheet: Sheet, condition: str) -> int:
    return int(
        sheet.workspace.value(
            f"SELECT count(*) FROM edits WHERE extraction_id = ? AND {condition}", sheet.extraction_id
        )
    )


def has_batch(sheet: Sheet, batch: str) -> bool:
    return bool(sheet.workspace.value("SELECT 1 FROM edits WHERE batch = ?", batch))


def first_form(sheet: Sheet, entry: Entry) -> Edit:
    """The edit as its author made it, on whichever extraction that was."""
    query = "SELECT record FROM edits WHERE batch = ? AND time = ? ORDER BY id LIMIT 1"
    return edit_from(sheet.workspace.value(query, entry.batch, entry.time))


def append(
    sheet: Sheet,
    edits: Iterable[tuple[Edit, int | None]],
    batch: str,
    origin: Origin,
    author: str,
    at: float | None = None,
) -> None:
    """Each edit comes with the id of the entry that it takes back, if any."""
    with sheet.workspace.transaction() as database:
        for edit, reverts in edits:
            database.execute(
                "INSERT INTO edits (extraction_id, batch, origin, author, time, reverts, record)"
                " VALUES (?, ?, ?, ?, ?, ?, ?)",
                (sheet.extraction_id, batch, origin, author, at or time.time(), reverts, edit_text(edit)),
            )
            # Taking back an undo restores what it had undone, and so on down the chain.
            while reverts is not None:
                database.execute("UPDATE edits SET is_active = NOT is_active WHERE id = ?", (reverts,))
                reverts = sheet.workspace.value("SELECT reverts FROM edits WHERE id = ?", reverts)
