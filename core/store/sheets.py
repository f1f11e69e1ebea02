"""Sheets and their extractions."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from core.frame import Frame
from core.problems import Problem
from core.relief.clues import Clues
from core.scans.display import DISPLAY_FILE, THUMBNAIL_FILE
from core.settings import Settings
from core.store.records import mark_from, stretch_from, stretch_record
from core.store.workspace import Workspace
from core.topology.graph import ContourGraph, Delta

TRUTH_FILE = "truth.json"

type Status = Literal["new", "in_review", "done"]


class ExtractionDetails(BaseModel):
    settings: Settings
    frame: Frame
    scale: float | None  # None if the lines were imported
    clues: Clues
    doubts: list[tuple[float, float, float]]  # x, y, and how unsure the model is there
    first_counts: dict[str, int]
    first_scores: dict[str, Any]

    @property
    def doubt(self) -> float:
        return sum(share for *_, share in self.doubts)


@dataclass
class Sheet:
    """A row of `sheets`, as it was when read."""

    workspace: Workspace
    id: str
    name: str
    source_file: str
    width: int
    height: int
    extraction_id: str
    series: str | None
    footprint: str | None
    has_truth: bool
    fingerprint: str
    doubt: float = 0
    placing: str | None = None
    status: Status = "new"
    revision: int = 0
    open_errors: int = 0
    fixes: int = 0
    operator_seconds: float = 0
    active_at: float = 0

    @property
    def folder(self) -> Path:
        return self.workspace.root / "sheets" / self.id

    @property
    def source_path(self) -> Path:
        return self.folder / self.source_file

    @property
    def display_path(self) -> Path:
        return self.folder / DISPLAY_FILE

    @property
    def thumbnail_path(self) -> Path:
        return self.folder / THUMBNAIL_FILE

    def insert(self) -> None:
        row = {name: value for name, value in vars(self).items() if name != "workspace"}
        slots = ", ".join("?" * len(row))
        self.workspace.write(f"INSERT INTO sheets ({', '.join(row)}) VALUES ({slots})", *row.values())

    def update(self, **columns: Any) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self.workspace.write(f"UPDATE sheets SET {assignments} WHERE id = ?", *columns.values(), self.id)
        vars(self).update(columns)

    def details(self) -> ExtractionDetails:
        text = self.workspace.value("SELECT details FROM extractions WHERE id = ?", self.extraction_id)
        return ExtractionDetails.model_validate_json(text)

    def store_details(self, details: ExtractionDetails) -> None:
        self.workspace.write(
            "UPDATE extractions SET details = ? WHERE id = ?", details.model_dump_json(), self.extraction_id
        )

    def extraction_ids(self) -> list[str]:
        """Oldest first."""
        return [
            row[0]
            for row in self.workspace.rows("SELECT id FROM extractions WHERE sheet_id = ? ORDER BY rowid", self.id)
        ]

    def load_graph(self) -> ContourGraph:
        marks = self.workspace.rows("SELECT record FROM marks WHERE extraction_id = ?", self.extraction_id)
        graph = ContourGraph(marks=(mark_from(json.loads(row[0])) for row in marks))
        for key, record in self.workspace.rows(
            "SELECT id, record FROM stretches WHERE extraction_id = ?", self.extraction_id
        ):
            graph.add(stretch_from(json.loads(record)), key)
        return graph

    def store_delta(self, delta: Delta) -> None:
        key = self.extraction_id
        with self.workspace.transaction() as database:
            database.executemany(
                "DELETE FROM stretches WHERE extraction_id = ? AND id = ?", [(key, i) for i in delta.removed]
            )
            database.executemany(
                "INSERT INTO stretches VALUES (?, ?, ?)",
                [(key, i, json.dumps(stretch_record(stretch))) for i, stretch in delta.added.items()],
            )
            database.executemany(
                "DELETE FROM marks WHERE extraction_id = ? AND record = ?",
                [(key, json.dumps(m)) for m in delta.unmarked],
            )
            database.executemany("INSERT INTO marks VALUES (?, ?)", [(key, json.dumps(m)) for m in delta.marked])

    def load_truth(self) -> ContourGraph | None:
        if not self.has_truth:
            return None
        return ContourGraph(map(stretch_from, json.loads((self.folder / TRUTH_FILE).read_bytes())))

    def delete(self) -> None:
        self.workspace.write("DELETE FROM sheets WHERE id = ?", self.id)
        shutil.rmtree(self.folder, ignore_errors=True)


def input_paths(workspace: Workspace, like: Path) -> list[Path]:
    """The files that sheets were made from, as far as writing `like` could replace one."""
    rows = workspace.rows("SELECT DISTINCT path FROM inputs WHERE instr(lower(path), lower(?))", like.stem)
    return [Path(row[0]) for row in rows]


def all_sheets(workspace: Workspace) -> list[Sheet]:
    return [Sheet(workspace, **row) for row in workspace.rows("SELECT * FROM sheets ORDER BY rowid")]


def sheet_by_id(workspace: Workspace, sheet_id: str) -> Sheet:
    rows = workspace.rows("SELECT * FROM sheets WHERE id = ?", sheet_id)
    if not rows:
        raise Problem("That sheet is no longer in the workspace.")
    return Sheet(workspace, **rows[0])


def sheets_by_name(workspace: Workspace, names: list[str]) -> list[Sheet]:
    """All of them, if no name is given."""
    sheets = {sheet.name.casefold(): sheet for sheet in all_sheets(workspace)}
    if not sheets:
        raise Problem(f"The workspace {workspace.root} has no sheets yet.")
    for name in names:
        if name.casefold() not in sheets:
            raise Problem(f"The workspace has no sheet called {name!r}.")
    return [sheets[name] for name in dict.fromkeys(name.casefold() for name in names)] or list(sheets.values())
