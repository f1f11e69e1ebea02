"""What the benchmarks share."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, NamedTuple

import typer

from core.store.workspace import Workspace

CLI = Path(__file__).parents[1] / "cli.py"
DRAWN = ("state5k", "faded", "quad24k", "staff25k")
COLOUR_SCANS = (
    "lesovo.tif",
    "steppe.jpg",
    "snoqualmie.jpg",
    "photo.jpg",
    "hesperia.jpg",
    "palamau.jpg",
    "pendleton.tif",
)

TestSet = Annotated[Path, typer.Argument(help="The test set: a folder with data/drawn, data/scans and tools.")]


class Run(NamedTuple):
    seconds: float
    peak_gb: float


def contourdesk(*arguments: object) -> Run:
    """Run the command as a whole process."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, CLI, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"contourdesk {arguments} failed")
    return Run(time.perf_counter() - started, usage.ru_maxrss / 1e6)


def reference_score(test_set: Path, scorer: str, *files: Path) -> dict[str, Any]:
    """The test set's own scorers share no code with the product."""
    command = [sys.executable, "-W", "ignore", str(test_set / "tools" / f"{scorer}.py"), *map(str, files)]
    return dict(json.loads(subprocess.check_output(command)))


def drawn_scan(test_set: Path, name: str) -> Path:
    return test_set / "data" / "drawn" / f"{name}.tif"


def truth_beside(scan: Path) -> Path:
    return scan.with_suffix(".truth.gpkg")


@contextmanager
def scratch() -> Iterator[tuple[Path, Workspace]]:
    with TemporaryDirectory() as folder:
        yield Path(folder), Workspace(Path(folder, "workspace"))


def report(title: str, figures: Mapping[str, Any]) -> None:
    shown = (f"{name} {round(value, 3) if isinstance(value, float) else value}" for name, value in figures.items())
    print(f"{title}: {', '.join(shown)}", flush=True)
