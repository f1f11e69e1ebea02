"""Uploaded files, kept in the workspace for as long as a job needs them."""

import re
import shutil
import time
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from core.files import free_name
from core.lines.sources import LAYER_SUFFIXES, SHAPEFILE_SUFFIXES
from core.scans.reader import SCAN_SUFFIXES
from core.scans.side_files import SIDE_SUFFIXES
from core.store.workspace import Workspace

# GDAL would open overviews and masks beside a scan in any format, also those that point at other files.
KEPT_SUFFIXES = (*SCAN_SUFFIXES, *SIDE_SUFFIXES, *LAYER_SUFFIXES, *SHAPEFILE_SUFFIXES)
# Time enough for the jobs of a fresh upload to be listed.
GRACE_S = 600
LONGEST_STEM = 100


def save_uploads(workspace: Workspace, files: Iterable[BinaryIO]) -> list[Path]:
    """Into one folder, so that side files lie beside their scan or Shapefile."""
    folder = workspace.root / "uploads" / uuid4().hex
    folder.mkdir(parents=True)
    paths: list[Path] = []
    for file in files:
        # The name is the browser's word, and might hold a path.
        name = Path(re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", file.name).strip(". ") or "upload")
        if name.suffix.lower() not in KEPT_SUFFIXES:
            continue
        stem = free_name(
            name.stem[:LONGEST_STEM], [path.stem for path in paths if path.suffix.lower() == name.suffix.lower()]
        )
        paths.append(folder / f"{stem}{name.suffix}")
        file.seek(0)
        with paths[-1].open("wb") as copy:
            shutil.copyfileobj(file, copy)
    return paths


def remove_unused_uploads(workspace: Workspace) -> None:
    for folder in workspace.root.glob("uploads/*"):
        is_needed = workspace.value("SELECT 1 FROM jobs WHERE instr(task, ?)", folder.name)
        if not is_needed and time.time() - folder.stat().st_mtime > GRACE_S:
            shutil.rmtree(folder, ignore_errors=True)
