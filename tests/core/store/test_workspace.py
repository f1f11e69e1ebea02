import shutil
from pathlib import Path

import pytest

from core.export.sheets import export_sheet
from core.labels.trust import count_labels
from core.problems import Problem
from core.review import history
from core.review.desk import Desk
from core.review.queue import Filter, Queue
from core.store.invites import invited_names
from core.store.models import trained_models
from core.store.sheets import all_sheets
from core.store.workspace import FORMAT_VERSION, Workspace
from tests.shapes import read_layer, slope_with_gap


def test_a_workspace_of_format_1_opens_whole(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path / "old")
    workspace = Workspace(tmp_path / "old")
    (sheet,) = all_sheets(workspace)
    assert (sheet.name, sheet.series, sheet.fixes, count_labels(sheet)) == ("hill", "Survey", 4, 2)
    assert invited_names(workspace) == ["Ada"] and trained_models(workspace)[0].parent == "shipped"

    desk = Desk(workspace, sheet.id)
    assert Queue(desk).cards(None, Filter(state="flagged"), 1)[0].note == "a quarry?"
    export_sheet(sheet, tmp_path / "out.gpkg")
    table = read_layer(tmp_path / "out.gpkg")
    assert {100, 110} <= set(table["elevation"]) and set(table["elevation_unit"].dropna()) == {"m"}
    history.undo(desk, "a new key", "Ada")
    assert desk.sheet.fixes == 3


def test_a_workspace_can_be_moved(add_lines, workspace, tmp_path):
    add_lines(slope_with_gap())
    shutil.move(workspace.root, tmp_path / "elsewhere")
    (tmp_path / "sheet.tif").unlink()
    (sheet,) = all_sheets(Workspace(tmp_path / "elsewhere"))
    export_sheet(sheet, tmp_path / "out.gpkg")
    assert len(read_layer(tmp_path / "out.gpkg")) == 10 and sheet.source_path.is_file()


def test_a_newer_format_is_refused_and_left_alone(workspace):
    workspace.write(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    with pytest.raises(Problem, match="newer Contour Desk"):
        Workspace(workspace.root)
    assert workspace.value("PRAGMA user_version") == FORMAT_VERSION + 1


def test_deleting_a_sheet_takes_only_its_own(add_lines, workspace, tmp_path):
    first, second = (add_lines(slope_with_gap(), name=name) for name in "ab")
    first.delete()
    assert not first.folder.exists() and (tmp_path / "a.tif").exists()
    assert workspace.value("SELECT count(*) FROM stretches") == len(second.load_graph().stretches) == 10
