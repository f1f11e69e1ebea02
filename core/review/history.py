"""Undo, redo and revert. Each appends opposite edits to the log."""

import numpy as np
import shapely

from core.problems import Refused
from core.review.desk import Change, Desk, Step
from core.store import log
from core.topology.graph import TOUCH_PX


def undo(desk: Desk, batch: str, author: str) -> Change:
    latest = log.entries(desk.sheet, f"{log.BY_PEOPLE} AND is_active AND author = ?", author, order="id DESC LIMIT 1")
    return _take_back_batch(desk, latest, batch, "undo", author)


def redo(desk: Desk, batch: str, author: str) -> Change:
    """Only what was undone since the author's last new edit."""
    newest = log.entries(desk.sheet, f"{log.BY_PEOPLE} AND author = ?", author, order="id DESC LIMIT 1")
    since = newest[0].id if newest else 0
    latest = log.entries(
        desk.sheet, "origin = 'undo' AND is_active AND author = ? AND id > ?", author, since, order="id DESC LIMIT 1"
    )
    return _take_back_batch(desk, latest, batch, "redo", author)


def revert(desk: Desk, entry_id: int, batch: str, author: str) -> Change:
    found = log.entries(desk.sheet, "id = ? AND is_active AND origin NOT IN ('undo', 'redo')", entry_id)
    if not found:
        raise Refused("That edit has already been taken back.")
    if not _unburdened(desk, found):
        raise Refused("A later edit rests on this one. Revert that first.")
    return desk.commit(_opposites(found), batch, "operator", author)


def revert_automatic(desk: Desk, batch: str, author: str) -> Change:
    """All of them, except those that a person's edit rests on."""
    automatic = _unburdened(desk, log.entries(desk.sheet, "origin = 'automatic' AND is_active"))
    if not automatic:
        raise Refused("There are no automatic fixes to revert.")
    return desk.commit(_opposites(automatic), batch, "bulk", author, skip_refused=True)


def _take_back_batch(desk: Desk, latest: list[log.Entry], batch: str, origin: log.Origin, author: str) -> Change:
    if not latest:
        raise Refused(f"There is nothing to {origin}.")
    members = log.entries(desk.sheet, "batch = ? AND is_active", latest[0].batch)
    return desk.commit(_opposites(members), batch, origin, author)


def _opposites(entries: list[log.Entry]) -> list[Step]:
    return [Step.of(entry.edit.opposite(), entry.id) for entry in reversed(entries)]


def _unburdened(desk: Desk, entries: list[log.Entry]) -> list[log.Entry]:
    """Those that no later edit rests on, which is to say touches. Areas neither rest nor bear."""
    later = log.entries(
        desk.sheet, f"{log.BY_PEOPLE} AND is_active AND reverts IS NULL AND id > ?", entries[0].id if entries else 0
    )
    later = [entry for entry in later if not entry.edit.shape.area]
    shapes = np.array([entry.edit.shape for entry in entries], object)
    touching = shapely.STRtree([entry.edit.shape for entry in later]).query(shapes, "dwithin", TOUCH_PX)
    burdened = {index for index, other in touching.T if later[other].id > entries[index].id and not shapes[index].area}
    return [entry for index, entry in enumerate(entries) if index not in burdened]
