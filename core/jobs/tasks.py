"""The kinds of long work. Each is plain data, so that it can wait in the database."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from core.demo import write_demo
from core.intake.add import add_sheet
from core.intake.again import extract_again
from core.labels.training import train_model
from core.progress import Progress
from core.settings import Settings
from core.store.sheets import sheet_by_id
from core.store.workspace import Workspace
from models.methods import Method


class AddSheet(BaseModel):
    kind: Literal["add"] = "add"
    scan: Path
    settings: Settings
    truth: Path | None = None
    lines: Path | None = None
    series: str | None = None

    def run(self, workspace: Workspace, progress: Progress) -> None:
        add_sheet(workspace, self.scan, self.settings, self.truth, self.lines, self.series, progress)


class AddDemo(BaseModel):
    kind: Literal["demo"] = "demo"

    def run(self, workspace: Workspace, progress: Progress) -> None:
        progress(0, "Drawing a map")
        with TemporaryDirectory() as folder:
            scan, truth = write_demo(Path(folder))
            add_sheet(workspace, scan, Settings(), truth, progress=progress)


class ExtractAgain(BaseModel):
    kind: Literal["extract"] = "extract"
    sheet_id: str
    settings: Settings

    def run(self, workspace: Workspace, progress: Progress) -> None:
        extract_again(sheet_by_id(workspace, self.sheet_id), self.settings, progress)


class Train(BaseModel):
    kind: Literal["train"] = "train"
    parent: str
    minutes: float
    method: Method = Method()

    def run(self, workspace: Workspace, progress: Progress) -> None:
        train_model(workspace, self.parent, self.minutes, progress, method=self.method)


Task = AddSheet | AddDemo | ExtractAgain | Train
TASK_READER: TypeAdapter[Task] = TypeAdapter(Annotated[Task, Field(discriminator="kind")])
