"""Doubts that no look at one sheet's lines would find again, so they are stored."""

from collections.abc import Iterable

import numpy as np

from core.relief.notices import Notice, NoticeType
from core.store.sheets import Sheet
from models.arrays import Array


def store_notices(sheet: Sheet, notice_type: NoticeType, points: Iterable[Array]) -> None:
    """They replace the earlier ones of their type."""
    with sheet.workspace.transaction() as database:
        database.execute("DELETE FROM notices WHERE sheet_id = ? AND type = ?", (sheet.id, notice_type))
        rows = [(sheet.id, notice_type, float(x), float(y)) for x, y in points]
        database.executemany("INSERT INTO notices VALUES (?, ?, ?, ?)", rows)


def stored_notices(sheet: Sheet) -> list[Notice]:
    rows = sheet.workspace.rows("SELECT type, x, y FROM notices WHERE sheet_id = ?", sheet.id)
    return [Notice(notice_type, np.array([x, y])) for notice_type, x, y in rows]
