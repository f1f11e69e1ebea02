"""New lines under the operators' edits, and the way back to the old ones."""

from contextlib import suppress
from dataclasses import replace
from uuid import uuid4

import shapely

from core.edits.edit import Edit, apply_edit
from core.edits.replay import refit
from core.extraction import extract, load_predictor
from core.frame import Frame
from core.intake.add import store_lines, write_evidence
from core.intake.prepare import prepare_lines
from core.problems import Refused
from core.progress import Progress, part_of, unreported
from core.review.desk import Desk
from core.scans.reader import open_scan
from core.settings import Settings
from core.store import log
from core.store.invites import AUTOMATIC_AUTHOR
from core.store.models import weights_of
from core.store.notices import store_notices
from core.store.sheets import Sheet, sheet_by_id
from core.topology.graph import Delta


def extract_again(sheet: Sheet, settings: Settings, progress: Progress = unreported) -> None:
    """The old extraction is kept, for `go_back`."""
    workspace, old = sheet.workspace, sheet.details()
    with open_scan(sheet.source_path) as scan:
        predict = load_predictor(weights_of(settings.model, workspace), settings.device)
        extraction = extract(scan, predict, settings, part_of(progress, 0, 0.9))
    progress(0.9, "Carrying over your fixes")
    extraction.clues.zones = old.clues.zones
    fresh = replace(sheet, extraction_id=uuid4().hex)
    lines = prepare_lines(extraction, old.frame.georeference, settings, sheet.load_truth())
    write_evidence(fresh.folder / fresh.extraction_id, lines)
    with workspace.transaction():
        store_lines(fresh, lines)
        _switch(sheet_by_id(workspace, sheet.id), fresh.extraction_id)


def go_back(sheet: Sheet) -> None:
    """Return to the extraction before this one, with the edits made since."""
    with sheet.workspace.transaction():
        sheet = sheet_by_id(sheet.workspace, sheet.id)
        ids = sheet.extraction_ids()
        if ids[0] == sheet.extraction_id:
            raise Refused("This is the sheet's first extraction.")
        _switch(sheet, ids[ids.index(sheet.extraction_id) - 1])


def _switch(sheet: Sheet, extraction_id: str) -> None:
    """Make the other extraction's standing edits the same as this one's, then use it."""
    standing = f"{log.BY_PEOPLE} AND is_active"
    wanted, latest = log.entries(sheet, standing), sheet.details()
    sheet.update(extraction_id=extraction_id)
    # The sheet's place, interval and unit are its own, whichever lines it has.
    details = sheet.details()
    details.frame = Frame.of(latest.frame.georeference, details.frame.edge, details.frame.stroke_px)
    details.settings = details.settings.model_copy(update=latest.settings.model_dump(include={"interval", "unit"}))
    sheet.store_details(details)

    desk, present = Desk(sheet.workspace, sheet.id), log.entries(sheet, standing)
    total, misfits = Delta(), []
    # An edit keeps its batch and its time from one extraction to the next.
    wanted_keys, present_keys = ({(entry.batch, entry.time) for entry in side} for side in (wanted, present))
    for entry in reversed(present):
        if (entry.batch, entry.time) not in wanted_keys:
            with suppress(Refused):
                total.extend(apply_edit(desk.graph, entry.edit.opposite()))
                log.append(sheet, [(entry.edit.opposite(), entry.id)], uuid4().hex, "undo", AUTOMATIC_AUTHOR)
    for entry in wanted:
        if (entry.batch, entry.time) not in present_keys:
            # One that did not fit the last lines is logged as empty there, and gets another try.
            wish = log.first_form(sheet, entry) if entry.edit.shape.is_empty else entry.edit
            try:
                edit = refit(desk.graph, wish, desk.frame.stroke_px)
                total.extend(apply_edit(desk.graph, edit))
            except Refused:
                edit = Edit(entry.edit.action)
                misfits += list(shapely.get_coordinates(wish.shape.representative_point()))
            log.append(sheet, [(edit, None)], entry.batch, entry.origin, entry.author, entry.time)
    sheet.store_delta(total)
    sheet.update(doubt=details.doubt)
    store_notices(sheet, "misfit", misfits)
    desk.inspector.recheck(total)
    desk.record_progress()
