"""Changing a sheet's settings or its place on Earth. No line and no edit is touched."""

from pathlib import Path

from core.extraction import map_edge
from core.frame import Frame
from core.problems import Problem
from core.review.desk import Desk
from core.scans.georeference import Georeference
from core.scans.placing import CORNER_NAMES, ControlPoint, Placing, corners_of, place
from core.scans.reader import open_scan
from core.scans.side_files import read_side_file
from core.settings import Settings
from core.store.series import save_series, settings_of
from core.store.sheets import ExtractionDetails, Sheet, all_sheets, sheet_by_id
from core.store.workspace import Workspace

# These apply to the lines that are there; the rest only to the next extraction.
IMMEDIATE_SETTINGS = ("rules", "neatline", "interval", "unit")


def change_settings(sheet: Sheet, settings: Settings) -> None:
    with sheet.workspace.transaction():
        sheet = sheet_by_id(sheet.workspace, sheet.id)
        details = sheet.details()
        if settings.neatline and settings.neatline != details.settings.neatline:
            with open_scan(sheet.source_path) as scan:
                edge = map_edge(scan, settings, [], details.frame.stroke_px)
            details.frame = Frame.of(details.frame.georeference, edge, details.frame.stroke_px)
            # The screens are laid out anew, and none of them has been looked at.
            sheet.workspace.write("DELETE FROM reviewed_screens WHERE extraction_id = ?", sheet.extraction_id)
        changes = {name: getattr(settings, name) for name in IMMEDIATE_SETTINGS}
        details.settings = details.settings.model_copy(update=changes)
        _store(sheet, details)


def set_georeference(sheet: Sheet, georeference: Georeference, placing: Placing | None = None) -> None:
    with sheet.workspace.transaction():
        sheet = sheet_by_id(sheet.workspace, sheet.id)
        details = sheet.details()
        details.frame = Frame.of(georeference, details.frame.edge, details.frame.stroke_px)
        sheet.update(footprint=details.frame.footprint, placing=placing and placing.model_dump_json())
        _store(sheet, details)


def place_sheet(
    sheet: Sheet, crs: str | None, corners: list[str], in_degrees: bool, side_file: Path | None
) -> dict[str, float]:
    """By corners typed as `X;Y`, by a file, or by the CRS alone. Return the corners' residuals in pixels."""
    frame = sheet.details().frame
    if corners:
        typed = [corner.split(";") for corner in corners]
        if not crs or [len(pair) for pair in typed] != [2] * len(CORNER_NAMES):
            raise Problem("Give --crs, and four corners as 'X;Y'.")
        pixels = corners_of(frame.edge)
        points = [ControlPoint(column=at[0], row=at[1], x=x, y=y) for at, (x, y) in zip(pixels, typed, strict=True)]
        fit = place(placing := Placing(crs=crs, in_degrees=in_degrees, points=points))
        set_georeference(sheet, fit.georeference, placing)
        return dict(zip(CORNER_NAMES, fit.residuals_px.tolist(), strict=True))
    found = read_side_file(side_file) if side_file else frame.georeference
    if found == Georeference() or not (crs or side_file):
        raise Problem(f"Give the corners of {sheet.name} or a file; or --crs alone, if it has coordinates.")
    set_georeference(sheet, found.in_crs(crs))
    return {}


def change_series(workspace: Workspace, name: str, settings: Settings) -> None:
    save_series(workspace, name, settings)
    move_to_series([sheet for sheet in all_sheets(workspace) if sheet.series == name], name)


def move_to_series(sheets: list[Sheet], name: str) -> None:
    if not sheets:
        return
    shared = settings_of(sheets[0].workspace, name)
    save_series(sheets[0].workspace, name, shared)
    for sheet in sheets:
        sheet.update(series=name)
        own, wanted = sheet.details().settings, settings_for(sheet)
        wanted = wanted.model_copy(
            update={"interval": shared.interval or own.interval, "unit": shared.unit or own.unit}
        )
        if any(getattr(own, setting) != getattr(wanted, setting) for setting in IMMEDIATE_SETTINGS):
            change_settings(sheet, wanted)


def settings_for(sheet: Sheet) -> Settings:
    """What to extract a sheet again with: its series' settings, and what is its own."""
    own, shared = sheet.details().settings, settings_of(sheet.workspace, sheet.series)
    if sheet.series is None:
        return own.model_copy(update={"model": shared.model})
    kept = own.model_dump(include={"neatline", "ink_points", "interval", "unit"})
    return shared.model_copy(update=kept | {"scale": shared.scale or own.scale})


def _store(sheet: Sheet, details: ExtractionDetails) -> None:
    sheet.store_details(details)
    Desk(sheet.workspace, sheet.id).record_progress()
