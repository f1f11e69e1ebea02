"""The `contourdesk` command. Imports are inside the commands, so that `--help` is instant."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand

# Installed, this folder is a package; on the path, its modules import as they do in a checkout.
HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE))

from core.problems import BadFile, Problem  # noqa: E402
from core.progress import Progress  # noqa: E402

commands = typer.Typer(
    help="Turn scanned topographic maps into clean contour lines.", no_args_is_help=True, add_completion=False
)


class Vectorizer(StrEnum):
    ridges = "ridges"
    paper = "paper"


Scans = Annotated[list[Path], Argument(metavar="SCAN...", help="Scans, or folders of them.")]
WorkspaceFolder = Annotated[
    Path | None, Option("--workspace", help="By default $CONTOURDESK_WORKSPACE, else ~/contourdesk.")
]
Truth = Annotated[Path | None, Option(help="Correct contours to compare with.")]
Model = Annotated[str | None, Option(metavar="NAME|FILE", help="A model of the workspace, 'shipped', or a file.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or mps.")]
Method = Annotated[Vectorizer | None, Option(help="'paper' is the contour paper's method, with no repair.")]
Repair = Annotated[
    bool | None, Option("--repair/--no-repair", help="Make the fixes that are nearly certain. On by default.")
]
Scale = Annotated[float | None, Option(min=0.2, max=3, help="Resize by this before tracing. Found by default.")]
Neatline = Annotated[str | None, Option(metavar="'X,Y X,Y ...'", help="The map's corners in pixels. Found by default.")]
Ink = Annotated[str | None, Option(metavar="'X,Y X,Y ...'", help="Pixels on contours, where their ink is ambiguous.")]
Metres = Annotated[
    float | None, Option(min=0, rich_help_panel="Error rules, in ground metres (10, 25 and 15 by default)")
]


@commands.command()
def app(
    port: Annotated[int, Option(min=1, max=65535)] = 8501,
    host: str = "127.0.0.1",
    workspace: WorkspaceFolder = None,
    browser: Annotated[bool, Option(help="Open the app in the browser.")] = True,
) -> None:
    """Serve the app."""
    from streamlit.web.cli import main as streamlit

    from core.loopback import is_loopback
    from core.store.workspace import WORKSPACE_VARIABLE, Workspace

    if not is_loopback(host):
        raise Problem(f"The app has no sign-in, so it listens only on this machine, and not on {host}.")
    os.environ[WORKSPACE_VARIABLE] = str(Workspace(workspace).root)
    options = [f"--server.port={port}", f"--server.address={host}"] + ([] if browser else ["--server.headless=true"])
    streamlit(["run", str(HERE / "app.py"), *options], "streamlit")


@commands.command()
def extract(
    scans: Scans,
    out: Annotated[Path, Option(help="A .gpkg file for one scan, else a folder.")],
    model: Model = None,
    device: Device = "auto",
    vectorizer: Method = None,
    repair: Repair = None,
    scale: Scale = None,
    neatline: Neatline = None,
    ink: Ink = None,
    probability: Annotated[bool, Option("--probability", help="Also write STEM.probability.tif.")] = False,
    mask: Annotated[bool, Option("--mask", help="Also write STEM.mask.tif, of 0 and 1.")] = False,
    group_m: Metres = None,
    border_m: Metres = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Trace scans to GeoPackages, with no workspace."""
    from core.export.batch import extract_to_file, output_paths
    from core.extraction import load_predictor
    from core.scans.reader import find_scans
    from core.settings import SHIPPED_MODEL, Settings
    from core.store.models import weights_of
    from core.store.workspace import Workspace

    settings = Settings().changed(
        model=model,
        device=device,
        vectorizer=vectorizer,
        repair=repair,
        scale=scale,
        neatline=neatline,
        ink_points=ink,
        group_m=group_m,
        border_m=border_m,
    )
    files = find_scans(scans)
    targets = output_paths([file.stem for file in files], out)
    is_named = settings.model != SHIPPED_MODEL and not Path(settings.model).is_file()
    predict = load_predictor(weights_of(settings.model, Workspace(workspace) if is_named else None), device)
    rasters = [name for name, is_wanted in (("probability", probability), ("mask", mask)) if is_wanted]

    def work(index: int, progress: Progress) -> str:
        counts = extract_to_file(files[index], targets[index], predict, settings, rasters, progress)
        return f"{targets[index]}: {counts['errors']:,} errors left"

    _for_each([file.name for file in files], work)


@commands.command()
def add(
    scans: Scans,
    truth: Truth = None,
    lines: Annotated[Path | None, Option(help="Existing lines to review, instead of tracing.")] = None,
    series: Annotated[str | None, Option(help="Use this series' settings, or start it with these.")] = None,
    model: Model = None,
    device: Device = "auto",
    vectorizer: Method = None,
    repair: Repair = None,
    scale: Scale = None,
    neatline: Neatline = None,
    ink: Ink = None,
    group_m: Metres = None,
    border_m: Metres = None,
    truth_end_m: Metres = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Add scans to the workspace, for review."""
    from core.intake import add_sheet
    from core.scans.reader import find_scans
    from core.store.series import settings_of
    from core.store.workspace import Workspace

    files, opened = find_scans(scans), Workspace(workspace)
    settings = settings_of(opened, series).changed(
        model=model,
        device=device,
        vectorizer=vectorizer,
        repair=repair,
        scale=scale,
        neatline=neatline,
        ink_points=ink,
        group_m=group_m,
        border_m=border_m,
        truth_end_m=truth_end_m,
    )

    def work(index: int, progress: Progress) -> str:
        sheet = add_sheet(opened, files[index], settings, truth, lines, series, progress)
        return f"Added {sheet.name}: {sheet.open_errors:,} errors to review"

    _for_each([file.name for file in files], work)


@commands.command()
def check(
    lines: Annotated[Path, Argument(help="A line layer.")],
    truth: Truth = None,
    scan: Annotated[Path | None, Option(help="The scan, which gives the map's edge and pixel size.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    out: Annotated[Path | None, Option(help="Write the errors to this .gpkg file.")] = None,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 if there are errors.")] = False,
    group_m: Metres = None,
    border_m: Metres = None,
    truth_end_m: Metres = None,
) -> None:
    """Count the errors of any line layer."""
    from core.export.geopackage import write_errors
    from core.files import check_writable
    from core.lines.check import check_lines
    from core.settings import Settings

    if out:
        if out.suffix.lower() != ".gpkg":
            raise BadFile(out, "must end in .gpkg")
        check_writable(out, [path for path in (lines, truth, scan) if path])
    rules = Settings().changed(group_m=group_m, border_m=border_m, truth_end_m=truth_end_m).rules
    report = check_lines(lines, truth, scan, rules)
    if out:
        write_errors(out, report.errors, report.georeference)
    for caveat in report.caveats:
        typer.echo(caveat, err=True)
    table = "\n".join(f"{name.replace('_', ' '):<14} {value}" for name, value in report.figures.items())
    typer.echo(json.dumps(report.figures) if as_json else table)
    raise typer.Exit(int(strict and bool(report.errors)))


@commands.command()
def export(
    out: Annotated[Path, Option(help="A .gpkg file for one sheet, else a folder.")],
    names: Annotated[list[str] | None, Argument(metavar="[SHEET]...", help="By default, all.")] = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Write the workspace's corrected sheets as GeoPackages."""
    from core.export.batch import output_paths
    from core.export.sheets import export_sheet
    from core.store.sheets import sheets_by_name
    from core.store.workspace import Workspace

    sheets = sheets_by_name(Workspace(workspace), names or [])
    targets = output_paths([sheet.name for sheet in sheets], out)

    def work(index: int, progress: Progress) -> str:
        export_sheet(sheets[index], targets[index])
        return f"{targets[index]}: {sheets[index].open_errors:,} errors left"

    _for_each([sheet.name for sheet in sheets], work)


class TakingPairs(TyperCommand):
    """Typer has no annotation for an option that repeats and takes two values each time."""

    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        spelled_out = []
        for index, argument in enumerate(arguments):
            is_truth = index > 1 and arguments[index - 2] == "--pair" and not argument.startswith("--")
            spelled_out += ["--pair", argument] if is_truth else [argument]
        return super().parse_args(context, spelled_out)


@commands.command(cls=TakingPairs)
def train(
    out: Annotated[Path, Option(help="The .safetensors file to write.")],
    pair: Annotated[
        list[Path] | None, Option(metavar="SCAN TRUTH", help="Learn from these instead of the labels. Repeatable.")
    ] = None,
    minutes: Annotated[float, Option(min=0.01)] = 5,
    model: Model = None,
    device: Device = "auto",
    workspace: WorkspaceFolder = None,
) -> None:
    """Fine-tune a model on the workspace's labels, or on pairs of scan and truth."""
    from core.labels.training import train_model
    from core.store.models import default_model
    from core.store.workspace import Workspace

    files = pair or []
    if len(files) % 2:
        raise Problem("Each --pair takes two files: a scan and its truth.")
    opened, pairs = Workspace(workspace), list(zip(files[::2], files[1::2], strict=True))
    with _progress_bar("Training") as progress:
        trained = train_model(opened, model or default_model(opened), minutes, progress, pairs, out, device)
    typer.echo(f"Wrote {out}. The workspace has it as {trained.name}.")


@contextmanager
def _progress_bar(title: str) -> Iterator[Progress]:
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    columns = (bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TimeElapsedColumn())
    with bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:
        task = display.add_task(title, total=1)
        yield lambda share, step: display.update(task, completed=share, description=f"{title}: {step}")


def _for_each(names: Sequence[str], work: Callable[[int, Progress], str]) -> None:
    """One bad file does not stop the rest, but the exit status tells."""
    has_failed = False
    for index, name in enumerate(names):
        try:
            with _progress_bar(f"{name} ({index + 1} of {len(names)})") as progress:
                outcome = work(index, progress)
            typer.echo(outcome)
        except Problem as problem:
            typer.echo(problem, err=True)
            has_failed = True
    raise typer.Exit(int(has_failed))


def main() -> None:
    try:
        commands(prog_name="contourdesk")
    except (Problem, OSError) as problem:
        sys.exit(str(problem))


if __name__ == "__main__":
    main()
