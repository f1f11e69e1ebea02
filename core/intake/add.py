"""Adding a sheet to the workspace. It appears whole or not at all."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

from core.extraction import ModelFile
from core.files import free_name, write_whole
from core.intake.prepare import PreparedLines, PreparedSheet, prepare_sheet
from core.jobs.fingerprint import fingerprint_of, input_files
from core.progress import Progress, unreported
from core.settings import Settings
from core.store import log
from core.store.invites import AUTOMATIC_AUTHOR
from core.store.models import weights_of
from core.store.series import save_series, series_names
from core.store.sheets import TRUTH_FILE, Sheet
from core.store.workspace import Workspace


def add_sheet(
    workspace: Workspace,
    scan_path: Path,
    settings: Settings,
    truth_path: Path | None = None,
    lines_path: Path | None = None,
    series: str | None = None,
    progress: Progress = unreported,
) -> Sheet:
    model = ModelFile.read(weights_of(settings.model, workspace))
    work = AddToWorkspace(scan_path, model, settings, truth_path, lines_path, series, workspace=workspace)
    return work.store_sheet(work.compute(progress))


@dataclass
class AddToWorkspace:
    scan: Path
    model: ModelFile
    settings: Settings
    truth: Path | None
    lines: Path | None
    series: str | None
    workspace: Workspace = field(kw_only=True)

    def __getstate__(self) -> dict[str, Any]:
        """A worker gets no way to the workspace."""
        return vars(self) | {"workspace": None}

    def is_done(self) -> bool:
        return bool(self.workspace.value("SELECT 1 FROM sheets WHERE fingerprint = ?", self._fingerprint()))

    def check(self) -> None:
        """Nothing can be known beforehand: a name that is taken gets a number."""

    def compute(self, progress: Progress = unreported) -> PreparedSheet:
        return prepare_sheet(self.scan, self.model, self.settings, self.truth, self.lines, progress)

    def store(self, computed: PreparedSheet) -> str:
        sheet = self.store_sheet(computed)
        return f"Added {sheet.name}: {sheet.open_errors:,} errors to review"

    def store_sheet(self, prepared: PreparedSheet) -> Sheet:
        """The workspace keeps its own copy of the scan."""
        workspace, details = self.workspace, prepared.lines.details
        sheet = Sheet(
            workspace,
            id=uuid4().hex,
            name=self.scan.stem,
            source_file=f"source{self.scan.suffix.lower()}",
            width=prepared.width,
            height=prepared.height,
            extraction_id=uuid4().hex,
            series=self.series,
            footprint=details.frame.footprint,
            has_truth=TRUTH_FILE in prepared.files,
            fingerprint=self._fingerprint(),
            open_errors=details.first_counts["errors"],
            doubt=details.doubt,
        )
        inputs = [(sheet.id, str(path)) for path in input_files(self.scan, [self.truth, self.lines], self.settings)]
        with workspace.staging() as folder:
            with self.scan.open("rb") as source:
                write_whole(folder / sheet.source_file, source)
            for name, content in prepared.files.items():
                write_whole(folder / name, content)
            write_evidence(folder / sheet.extraction_id, prepared.lines)
            try:
                with workspace.transaction() as database:
                    if self.series and self.series not in series_names(workspace):
                        save_series(workspace, self.series, self.settings)
                    sheet.name = free_name(sheet.name, [row[0] for row in workspace.rows("SELECT name FROM sheets")])
                    sheet.insert()
                    database.executemany("INSERT INTO inputs VALUES (?, ?)", inputs)
                    store_lines(sheet, prepared.lines)
                    sheet.folder.parent.mkdir(exist_ok=True)
                    folder.rename(sheet.folder)
            except BaseException:
                shutil.rmtree(sheet.folder, ignore_errors=True)
                raise
        return sheet

    def _fingerprint(self) -> str:
        return fingerprint_of(self.scan, [self.truth, self.lines], self.settings, self.model)


def write_evidence(folder: Path, lines: PreparedLines) -> None:
    for name, content in lines.files.items():
        write_whole(folder / name, content)


def store_lines(sheet: Sheet, lines: PreparedLines) -> None:
    text = lines.details.model_dump_json()
    sheet.workspace.write("INSERT INTO extractions VALUES (?, ?, ?)", sheet.extraction_id, sheet.id, text)
    sheet.store_delta(lines.contents)
    log.append(sheet, [(edit, None) for edit in lines.repairs], sheet.extraction_id, "automatic", AUTOMATIC_AUTHOR)
