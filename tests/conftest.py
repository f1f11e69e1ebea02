import os
import subprocess
import sys
from pathlib import Path

import pytest

from core.intake.add import add_sheet
from core.review.desk import Desk
from core.settings import Settings
from core.store.workspace import Workspace
from tests.shapes import write_lines, write_scan

ROOT = Path(__file__).parents[1]

# Two test processes share the cores, and thread pools that fight over them are many times slower.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def add_lines(workspace, tmp_path):
    """Add a sheet whose lines are exactly those given. `ink` is what its scan shows, if that differs."""

    def add(lines, ink=None, name="sheet", width=400, height=300, **columns):
        scan = write_scan(tmp_path / f"{name}.tif", ink or lines, width, height)
        layer = write_lines(tmp_path / f"{name}.lines.gpkg", lines, **columns)
        return add_sheet(workspace, scan, Settings(), lines_path=layer)

    return add


@pytest.fixture
def desk_of(add_lines):
    def open_desk(lines, **options):
        sheet = add_lines(lines, **options)
        return Desk(sheet.workspace, sheet.id)

    return open_desk


@pytest.fixture
def contourdesk(workspace):
    def run(*arguments):
        environment = os.environ | {"CONTOURDESK_WORKSPACE": str(workspace.root)}
        command = [sys.executable, ROOT / "cli.py", *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)

    return run


@pytest.fixture
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("The shared test data is not beside the checkout.")
    return folder
