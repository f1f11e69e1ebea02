"""A workspace's sheets, as corrected."""

from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from core.export.formats import Output, write_layers
from core.export.layers import Result, layers_of
from core.export.merged import merge
from core.lines.reader import FRAME_KEY
from core.review.desk import Desk
from core.review.sweep import reviewed_area
from core.store import log
from core.store.notices import store_notices
from core.store.sheets import Sheet, input_paths


def result_of(sheet: Sheet) -> Result:
    with sheet.workspace.transaction("DEFERRED"):
        desk = Desk(sheet.workspace, sheet.id)
        standing = log.entries(desk.sheet, "is_active AND reverts IS NULL")
        reviewed = desk.frame.edge if desk.sheet.status == "done" else reviewed_area(desk.sheet, desk.frame)
    edits = [(entry.edit, entry.author, datetime.fromtimestamp(entry.time, UTC)) for entry in standing]
    # The area is grown a little, since lines end exactly on the edge.
    return Result(
        sheet.name, desk.frame, desk.graph, desk.inspector.errors(), edits, desk.height_finder()(), reviewed.buffer(1)
    )


def export_sheet(sheet: Sheet, path: Path, output: Output | None = None) -> None:
    result, inputs = result_of(sheet), input_paths(sheet.workspace, path)
    write_layers(path, layers_of(result), output or Output(), inputs, {FRAME_KEY: result.frame.model_dump_json()})


def export_merged(sheets: list[Sheet], path: Path, output: Output) -> int:
    """Write one layer, joined across the seams. Queue the doubtful crossings, and return their number."""
    layers, doubts = merge([result_of(sheet) for sheet in sheets], output)
    write_layers(path, layers, output, input_paths(sheets[0].workspace, path))
    for sheet, points in zip(sheets, doubts, strict=True):
        store_notices(sheet, "seam", points)
    return sum(map(len, doubts))


def export_zip(sheets: list[Sheet], suffix: str, output: Output, is_merged: bool) -> bytes:
    packed = BytesIO()
    with TemporaryDirectory() as folder, ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        if is_merged:
            export_merged(sheets, Path(folder, f"merged{suffix}"), output)
        else:
            for sheet in sheets:
                export_sheet(sheet, Path(folder, f"{sheet.name}{suffix}"), output)
        for path in sorted(Path(folder).iterdir()):
            archive.write(path, path.name)
    return packed.getvalue()
