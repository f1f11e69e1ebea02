"""The workspace's trained models, and which of them new sheets get."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from core.problems import Problem
from core.settings import SHIPPED_MODEL
from core.store.workspace import Workspace
from models.prediction import SHIPPED_WEIGHTS


class TrainedModel(BaseModel):
    name: str
    parent: str
    trained_at: datetime
    minutes: float
    data: str


def trained_models(workspace: Workspace) -> list[TrainedModel]:
    return [
        TrainedModel.model_validate_json(row[0]) for row in workspace.rows("SELECT details FROM models ORDER BY rowid")
    ]


def model_names(workspace: Workspace) -> list[str]:
    return [SHIPPED_MODEL, *(model.name for model in trained_models(workspace))]


def model_path(workspace: Workspace, name: str) -> Path:
    return workspace.root / "models" / f"{name}.safetensors"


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
