"""Series: the settings that sheets of one map edition share."""

from core.settings import Settings
from core.store.models import default_model
from core.store.workspace import Workspace


def series_names(workspace: Workspace) -> list[str]:
    return [row[0] for row in workspace.rows("SELECT name FROM series ORDER BY name")]


def settings_of(workspace: Workspace, series: str | None) -> Settings:
    """Those of the series, or else the workspace's own."""
    text = workspace.value("SELECT settings FROM series WHERE name = ?", series)
    return Settings.model_validate_json(text) if text else Settings(model=default_model(workspace))


def save_series(workspace: Workspace, name: str, settings: Settings) -> None:
    shared = settings.model_dump_json(exclude={"neatline", "ink_points", "device", "sheet_index"})
    workspace.write(
        "INSERT INTO series VALUES (?, ?) ON CONFLICT DO UPDATE SET settings = excluded.settings", name, shared
    )
