"""Bringing a scan into the workspace, and extracting it again."""

import json
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import numpy as np
import shapely

from core.edits.edit import apply_edit
from core.edits.replay import refit
from core.export.geopackage import AUTOMATIC_AUTHOR
from core.extraction import Extraction, extract, load_predictor, map_edge
from core.files import free_name
from core.frame import Frame
from core.lines.check import frame_of_lines
from core.lines.reader import read_line_layer, read_truth
from core.problems import Refused
from core.progress import Progress, part_of, unreported
from core.review.desk import Desk
from core.scans.display import as_jpeg, thumbnail, write_display_copy
from core.scans.georeference import Georeference
from core.scans.reader import Scan, open_scan
from core.settings import Settings
from core.store import log
from core.store.models import weights_of
from core.store.series import save_series, series_names, settings_of
from core.store.sheets import ExtractionDetails, Sheet, all_sheets, sheet_by_id
from core.store.workspace import Workspace
from core.topology.errors import Inspector
from core.topology.graph import ContourGraph, Delta
from core.topology.scores import score

THUMBNAIL_PX = 480


def add_sheet(
    workspace: Workspace,
    scan_path: Path,
    settings: Settings,
    truth_path: Path | None = None,
    lines_path: Path | None = None,
    series: str | None = None,
    progress: Progress = unreported,
) -> Sheet:
    """The sheet appears whole or not at all. The workspace keeps its own copy of the scan."""
    with open_scan(scan_path) as scan:
        truth = read_truth(truth_path, scan.georeference, scan.width, scan.height) if truth_path else None
        if lines_path:
            extraction = _imported(scan, lines_path, settings)
        else:
            predict = load_predictor(weights_of(settings.model, workspace), settings.device)
            extraction = extract(scan, predict, settings, part_of(progress, 0, 0.8))
        progress(0.8, "Preparing the map")
        sheet = Sheet(
            workspace,
            uuid4().hex,
            scan_path.stem,
            f"source{scan_path.suffix.lower()}",
            scan.width,
            scan.height,
            uuid4().hex,
            series,
            _footprint(scan),
            truth is not None,
        )
        try:
            sheet.folder.mkdir(parents=True)
            shutil.copyfile(scan_path, sheet.source_path)
            write_display_copy(scan, sheet.display_path)
            sheet.thumbnail_path.write_bytes(as_jpeg(thumbnail(sheet.display_path, THUMBNAIL_PX)))
            if truth:
                sheet.store_truth(truth)
            details = _prepare(sheet, extraction, scan.georeference, settings, truth)
            with workspace.transaction():
                if series and series not in series_names(workspace):
                    save_series(workspace, series, settings)
                sheet.name = free_name(sheet.name, [row[0] for row in workspace.rows("SELECT name FROM sheets")])
                sheet.open_errors = details.first_counts["errors"]
                sheet.insert()
                _store(sheet, extraction, details)
        except BaseException:
            shutil.rmtree(sheet.folder, ignore_errors=True)
            raise
    return sheet


def extract_again(sheet: Sheet, settings: Settings, progress: Progress = unreported) -> None:
    """Put new lines under the operators' edits. The old extraction is kept, for `go_back`."""
    workspace, georeference = sheet.workspace, sheet.details().frame.georeference
    with open_scan(sheet.source_path) as scan:
        predict = load_predictor(weights_of(settings.model, workspace), settings.device)
        extraction = extract(scan, predict, settings, part_of(progress, 0, 0.9))
    progress(0.9, "Carrying over your fixes")
    fresh = replace(sheet, extraction_id=uuid4().hex)
    details = _prepare(fresh, extraction, georeference, settings, sheet.load_truth())
    with workspace.transaction():
        _store(fresh, extraction, details)
        _switch(sheet_by_id(workspace, sheet.id), fresh.extraction_id)


def go_back(sheet: Sheet) -> None:
    """Return to the extraction before this one, with the edits made since."""
    with sheet.workspace.transaction():
        sheet = sheet_by_id(sheet.workspace, sheet.id)
        ids = sheet.extraction_ids()
        if ids[0] == sheet.extraction_id:
            raise Refused("This is the sheet's first extraction.")
        _switch(sheet, ids[ids.index(sheet.extraction_id) - 1])


def change_settings(sheet: Sheet, settings: Settings) -> None:
    """Hold the present lines to other rules or another neatline, without extracting."""
    with sheet.workspace.transaction():
        details = sheet.details()
        details.settings = details.settings.model_copy(update={"rules": settings.rules, "neatline": settings.neatline})
        if settings.neatline:
            with open_scan(sheet.source_path) as scan:
                edge = map_edge(scan, settings, [], details.frame.stroke_px)
            details.frame = Frame.of(details.frame.georeference, edge, details.frame.stroke_px)
        sheet.workspace.write(
            "UPDATE extractions SET details = ? WHERE id = ?", details.model_dump_json(), sheet.extraction_id
        )
        Desk(sheet.workspace, sheet.id).record_progress()


def change_series(workspace: Workspace, name: str, settings: Settings) -> None:
    save_series(workspace, name, settings)
    move_to_series([sheet for sheet in all_sheets(workspace) if sheet.series == name], name)


def move_to_series(sheets: list[Sheet], name: str) -> None:
    for sheet in sheets:
        shared = settings_of(sheet.workspace, name)
        save_series(sheet.workspace, name, shared)
        sheet.update(series=name)
        if sheet.details().settings.rules != shared.rules:
            change_settings(sheet, settings_for(sheet))


def settings_for(sheet: Sheet) -> Settings:
    """What to extract a sheet again with: its series' settings, and what is its own."""
    own = sheet.details().settings
    shared = settings_of(sheet.workspace, sheet.series)
    if sheet.series is None:
        return own.model_copy(update={"model": shared.model})
    return shared.model_copy(
        update={"neatline": own.neatline, "ink_points": own.ink_points, "scale": shared.scale or own.scale}
    )


def _imported(scan: Scan, lines_path: Path, settings: Settings) -> Extraction:
    layer = read_line_layer(lines_path)
    graph = layer.graph_over(scan.georeference, scan.width, scan.height)
    frame = frame_of_lines(scan, layer, graph)
    return Extraction(graph, map_edge(scan, settings, [], 0) if settings.neatline else frame.edge, frame.stroke_px)


def _footprint(scan: Scan) -> str | None:
    corners = scan.georeference.to_degrees(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (scan.width, scan.height))
    return (
        None
        if corners is None
        else json.dumps(shapely.orient_polygons(shapely.Polygon(corners), exterior_cw=True).exterior.coords[:])
    )


def _prepare(
    sheet: Sheet, extraction: Extraction, georeference: Georeference, settings: Settings, truth: ContourGraph | None
) -> ExtractionDetails:
    """The slow part of storing an extraction, done before the database is locked."""
    if extraction.evidence:
        (sheet.folder / sheet.extraction_id).mkdir()
        extraction.evidence.save(sheet.folder / sheet.extraction_id)
    frame = Frame.of(georeference, extraction.edge, extraction.stroke_px)
    return ExtractionDetails(
        settings=settings,
        frame=frame,
        scale=extraction.evidence.scale if extraction.evidence else None,
        ticks=extraction.ticks.round(2).tolist(),
        first_counts=Inspector(extraction.graph, frame.yardstick(settings.rules, truth)).counts(),
        first_scores=score(extraction.graph, truth, frame.edge) if truth else {},
    )


def _store(sheet: Sheet, extraction: Extraction, details: ExtractionDetails) -> None:
    sheet.workspace.write(
        "INSERT INTO extractions VALUES (?, ?, ?)", sheet.extraction_id, sheet.id, details.model_dump_json()
    )
    sheet.store_delta(Delta(added=extraction.graph.stretches, marked=extraction.graph.marks))
    log.append(sheet, [(edit, None) for edit in extraction.repairs], sheet.extraction_id, "automatic", AUTOMATIC_AUTHOR)


def _switch(sheet: Sheet, extraction_id: str) -> None:
    """Make the other extraction's standing edits the same as this one's, then use it."""
    standing = f"{log.BY_PEOPLE} AND is_active"
    wanted = log.entries(sheet, standing)
    sheet.update(extraction_id=extraction_id)
    desk = Desk(sheet.workspace, sheet.id)
    present = log.entries(sheet, standing)
    total = Delta()
    # An edit keeps its batch and its time from one extraction to the next.
    wanted_keys, present_keys = ({(entry.batch, entry.time) for entry in side} for side in (wanted, present))
    for entry in reversed(present):
        if (entry.batch, entry.time) not in wanted_keys:
            with suppress(Refused):
                total.extend(apply_edit(desk.graph, entry.edit.opposite()))
                log.append(sheet, [(entry.edit.opposite(), entry.id)], uuid4().hex, "undo", AUTOMATIC_AUTHOR)
    for entry in wanted:
        if (entry.batch, entry.time) not in present_keys:
            edit = refit(desk.graph, entry.edit, desk.frame.stroke_px)
            total.extend(apply_edit(desk.graph, edit))
            log.append(sheet, [(edit, None)], entry.batch, entry.origin, entry.author, entry.time)
    sheet.store_delta(total)
    desk.inspector.recheck(total)
    desk.record_progress()
