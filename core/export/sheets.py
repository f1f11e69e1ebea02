"""A workspace's sheets, as corrected."""

from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from core.export.geopackage import Result, write_geopackage
from core.review.desk import Desk
from core.review.sweep import reviewed_area
from core.store import log
from core.store.sheets import Sheet


def export_sheet(sheet: Sheet, path: Path) -> None:
    with sheet.workspace.transaction("DEFERRED"):
        desk = Desk(sheet.workspace, sheet.id)
        standing = log.entries(desk.sheet, "is_active AND reverts IS NULL")
        reviewed = desk.frame.edge if desk.sheet.status == "done" else reviewed_area(desk.sheet, desk.frame)
    edits = [(entry.edit, entry.author, datetime.fromtimestamp(entry.time, UTC)) for entry in standing]
    # Grown a little, since lines end exactly on the edge.
    write_geopackage(
        path, Result(sheet.name, desk.frame, desk.graph, desk.inspector.errors(), edits, reviewed.buffer(1))
    )


def export_zip(sheets: list[Sheet]) -> bytes:
    packed = BytesIO()
    with TemporaryDirectory() as folder, ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for sheet in sheets:
            export_sheet(sheet, Path(folder, "sheet.gpkg"))
            archive.write(Path(folder, "sheet.gpkg"), f"{sheet.name}.gpkg")
    return packed.getvalue()
