"""The workspace's trained models, and which of them new sheets get."""

import json
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from core.problems import Problem
from core.settings import SHIPPED_MODEL
from core.store.workspace import Workspace
from models.methods import Method
from models.prediction import SHIPPED_WEIGHTS

type Verdict = Literal["better", "alike", "worse", "unclear"]
VERDICT_TEXTS: dict[Verdict, str] = {
    "better": "It does better than its parent on labels that it did not learn from.",
    "alike": "It does about as well as its parent on labels that it did not learn from.",
    "worse": "It does worse than its parent on labels that it did not learn from.",
    "unclear": "There are too few labels to tell whether it is better than its parent.",
}


class Figures(BaseModel):
    errors: int
    wrong_joins: int
    completeness: float
    correctness: float
    dice: float
    precision: float
    recall: float
    f1: float


class TrainedModel(BaseModel):
    name: str
    parent: str
    trained_at: datetime
    minutes: float
    data: str
    method: Method
    curve: list[tuple[float, float]]  # minutes and loss
    figures: list[Figures]  # the parent's and its own, if anything could be held out
    verdict: Verdict
    picture_count: int

    def comparison(self) -> list[tuple[str, ...]]:
        """Rows of a name, the parent's figure and its own."""
        return [
            (name.replace("_", " ").capitalize(), *(f"{round(getattr(side, name), 3):g}" for side in self.figures))
            for name in (Figures.model_fields if self.figures else ())
        ]


def trained_models(workspace: Workspace) -> list[TrainedModel]:
    return [
        TrainedModel.model_validate_json(row[0]) for row in workspace.rows("SELECT details FROM models ORDER BY rowid")
    ]


def model_names(workspace: Workspace) -> list[str]:
    return [SHIPPED_MODEL, *(model.name for model in trained_models(workspace))]


def model_path(workspace: Workspace, name: str) -> Path:
    return workspace.root / "models" / f"{name}.safetensors"


def picture_path(workspace: Workspace, name: str, index: int) -> Path:
    return workspace.root / "models" / f"{name}.{index}.jpg"


def store_curve(workspace: Workspace, points: list[tuple[float, float]]) -> None:
    """That of the training under way."""
    workspace.write("INSERT OR REPLACE INTO preferences VALUES ('curve', ?)", json.dumps(points))


def stored_curve(workspace: Workspace) -> list[tuple[float, float]]:
    return list(map(tuple, json.loads(workspace.value("SELECT value FROM preferences WHERE name = 'curve'") or "[]")))


def register(workspace: Workspace, model: TrainedModel) -> None:
    workspace.write("INSERT INTO models VALUES (?, ?)", model.name, model.model_dump_json())


def default_model(workspace: Workspace) -> str:
    return str(workspace.value("SELECT value FROM preferences WHERE name = 'model'") or SHIPPED_MODEL)


def set_default_model(workspace: Workspace, name: str) -> None:
    workspace.write("INSERT OR REPLACE INTO preferences VALUES ('model', ?)", name)


def weights_of(model: str, workspace: Workspace | None) -> Path:
    """`model` is a model's name, or a file."""
    if model == SHIPPED_MODEL:
        return SHIPPED_WEIGHTS
    if workspace and model in model_names(workspace):
        return model_path(workspace, model)
    if not Path(model).is_file():
        raise Problem(f"{model} is neither a file nor the name of a model in the workspace.")
    return Path(model)
