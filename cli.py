"""The `contourdesk` command. Imports are inside the commands, so that `--help` is instant."""

import json
import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option
from typer.core import TyperCommand

# Installed, this folder is a package; on the path, its modules import as they do in a checkout.
HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE))

from core.problems import BadFile, Problem  # noqa: E402
from core.progress import Progress  # noqa: E402

if TYPE_CHECKING:
    from core.jobs.many import Work

commands = typer.Typer(
    help="Turn scanned topographic maps into clean contour lines.", no_args_is_help=True, add_completion=False
)


def _panel(title: str) -> Callable[..., Any]:
    return partial(Option, rich_help_panel=title)


tracing, heights, rules, batch = map(_panel, ("Tracing", "Heights", "Error rules", "Many scans"))
papers = _panel("The papers' methods")
POINTS = "'X,Y X,Y ...'"

Scans = Annotated[list[Path], Argument(metavar="SCAN...", help="Scans, or folders of them.")]
SheetNames = Annotated[list[str] | None, Argument(metavar="[SHEET]...", help="By default, all.")]
WorkspaceFolder = Annotated[
    Path | None, Option("--workspace", help="By default $CONTOURDESK_WORKSPACE, else ~/contourdesk.")
]
Truth = Annotated[Path | None, Option(help="Correct contours to compare with.")]
ScanCrs = Annotated[str | None, Option(metavar="CRS", help="The scans' coordinate system, if their files lack it.")]
Ballpark = Annotated[bool | None, Option("--allow-ballpark", help="Accept a datum shift that PROJ can only guess.")]
Model = Annotated[str | None, Option(metavar="NAME|FILE", help="A model of the workspace, 'shipped', or a file.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or mps.")]
Vectorizer = Annotated[
    Literal["ridges", "paper"] | None, tracing(help="'paper' is the contour paper's, with no repair.")
]
Repair = Annotated[bool | None, tracing("--repair/--no-repair", help="Make the nearly certain fixes. On by default.")]
Scale = Annotated[float | None, tracing(min=0.2, max=3, help="Resize by this before tracing. Found by default.")]
Neatline = Annotated[str | None, tracing(metavar=POINTS, help="The map's corners in pixels. Found by default.")]
Ink = Annotated[str | None, tracing("--ink", metavar=POINTS, help="Pixels on contours, where their ink is ambiguous.")]
Interval = Annotated[float | None, heights(help="The contour interval. Found by default.")]
Unit = Annotated[Literal["m", "ft"] | None, heights(case_sensitive=False, help="Unknown by default.")]
SheetIndex = Annotated[Path | None, heights(help="Polygons that split a mosaic into sheets with their own intervals.")]
GroupMetres = Annotated[float | None, rules(min=0, help="Errors this close are one. 10 by default.")]
BorderMetres = Annotated[float | None, rules(min=0, help="Nothing this near the edge counts. 25 by default.")]
TruthEndMetres = Annotated[float | None, rules(min=0, help="An end this near a true one is right. 15 by default.")]
Junctions = Annotated[bool | None, rules("--keep-junctions", help="For roads, rivers and other lines that may meet.")]
Workers = Annotated[int | None, batch(min=1, help="Processes to use. By default one a core, as memory allows.")]
Scheduler = Annotated[str | None, batch(metavar="ADDRESS", help="Run on this dask.distributed scheduler.")]


@commands.command()
def app(
    port: Annotated[int, Option(min=1, max=65535)] = 8501,
    host: Annotated[str, Option(help="Any but this machine's own needs sign-in.")] = "127.0.0.1",
    sign_in: Annotated[bool, Option("--sign-in", help="Require it on this machine too, as behind a proxy.")] = False,
    folder: Annotated[list[Path] | None, Option(help="One that invited people may add scans from. Repeatable.")] = None,
    workspace: WorkspaceFolder = None,
    browser: Annotated[bool, Option(help="Open the app in the browser.")] = True,
) -> None:
    """Serve the app."""
    # The judges' matrices are small, and idle BLAS threads would spin on the cores that the browser needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # While heights are worked out, an edit would wait the default 5 ms for the interpreter after each numpy call.
    sys.setswitchinterval(0.0005)
    from streamlit.web.cli import main as streamlit

    from core.access import FOLDERS_VARIABLE, SIGN_IN_VARIABLE, needs_sign_in
    from core.store.workspace import WORKSPACE_VARIABLE, Workspace

    os.environ[WORKSPACE_VARIABLE] = str(Workspace(workspace).root)
    os.environ[FOLDERS_VARIABLE] = os.pathsep.join(str(path.resolve()) for path in folder or [])
    if is_team := sign_in or needs_sign_in(host):
        os.environ[SIGN_IN_VARIABLE] = "1"
    advice = " Sign in with a link from: contourdesk invite NAME" if is_team else ""
    typer.echo(f"Contour Desk is starting at http://{host}:{port}{'.' if advice else ''}{advice}")
    options = [f"--server.port={port}", f"--server.address={host}"]
    streamlit(
        ["run", str(HERE / "app.py"), *options, *["--server.headless=true"] * (is_team or not browser)], "streamlit"
    )


@commands.command()
def invite(
    name: Annotated[str | None, Argument(help="Without one, list who is invited.")] = None,
    url: Annotated[str | None, Option(help="The app's address. By default this machine's name, port 8501.")] = None,
    revoke: Annotated[bool, Option("--revoke", help="End this person's access.")] = False,
    workspace: WorkspaceFolder = None,
) -> None:
    """Print a personal sign-in link. It replaces the person's earlier one."""
    from socket import gethostname

    from core.store import invites
    from core.store.workspace import Workspace

    opened = Workspace(workspace)
    if name is None:
        typer.echo("\n".join(invites.invited_names(opened)) or "Nobody is invited.")
    elif revoke:
        invites.revoke(opened, name)
    else:
        typer.echo(f"{(url or f'http://{gethostname()}:8501').rstrip('/')}/?invite={invites.invite(opened, name)}")


@commands.command()
def extract(
    context: typer.Context,
    scans: Scans,
    out: Annotated[Path, Option(help="A .gpkg file for one scan, else a folder.")],
    probability: Annotated[bool, Option("--probability", help="Also write STEM.probability.tif.")] = False,
    mask: Annotated[bool, Option("--mask", help="Also write STEM.mask.tif, of 0 and 1.")] = False,
    model: Model = None,
    device: Device = "auto",
    scan_crs: ScanCrs = None,
    allow_ballpark: Ballpark = None,
    vectorizer: Vectorizer = None,
    repair: Repair = None,
    scale: Scale = None,
    neatline: Neatline = None,
    ink_points: Ink = None,
    interval: Interval = None,
    unit: Unit = None,
    sheet_index: SheetIndex = None,
    group_m: GroupMetres = None,
    border_m: BorderMetres = None,
    keep_junctions: Junctions = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Trace scans to GeoPackages, with no workspace."""
    from core.export.batch import ExtractToFile, output_paths
    from core.extraction import ModelFile
    from core.scans.reader import find_scans
    from core.settings import SHIPPED_MODEL, Settings
    from core.store.models import weights_of
    from core.store.workspace import Workspace

    settings, files = Settings().changed(**context.params), find_scans(scans)
    targets = output_paths([file.stem for file in files], out, ".gpkg", [".gpkg"])
    is_named = settings.model != SHIPPED_MODEL and not Path(settings.model).is_file()
    weights = ModelFile.read(weights_of(settings.model, Workspace(workspace) if is_named else None))
    rasters = [name for name in ("probability", "mask") if context.params[name]]
    works = [
        ExtractToFile(file, target, weights, settings, rasters) for file, target in zip(files, targets, strict=True)
    ]
    _work_through(works, workers, scheduler)


@commands.command()
def add(
    context: typer.Context,
    scans: Scans,
    truth: Truth = None,
    lines: Annotated[Path | None, Option(help="Existing lines to review, instead of tracing.")] = None,
    series: Annotated[str | None, Option(help="Use this series' settings, or start it with these.")] = None,
    model: Model = None,
    device: Device = "auto",
    scan_crs: ScanCrs = None,
    allow_ballpark: Ballpark = None,
    vectorizer: Vectorizer = None,
    repair: Repair = None,
    scale: Scale = None,
    neatline: Neatline = None,
    ink_points: Ink = None,
    interval: Interval = None,
    unit: Unit = None,
    sheet_index: SheetIndex = None,
    group_m: GroupMetres = None,
    border_m: BorderMetres = None,
    truth_end_m: TruthEndMetres = None,
    keep_junctions: Junctions = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Add scans to the workspace, for review."""
    from core.extraction import ModelFile
    from core.intake.add import AddToWorkspace
    from core.scans.reader import find_scans
    from core.store.models import weights_of
    from core.store.series import settings_of
    from core.store.workspace import Workspace

    files, opened = find_scans(scans), Workspace(workspace)
    settings = settings_of(opened, series).changed(**context.params)
    weights = ModelFile.read(weights_of(settings.model, opened))
    works = [AddToWorkspace(file, weights, settings, truth, lines, series, workspace=opened) for file in files]
    _work_through(works, workers, scheduler)


@commands.command()
def place(
    name: Annotated[str, Argument(metavar="SHEET")],
    crs: Annotated[str | None, Option(help="Its coordinate system, such as EPSG:28405.")] = None,
    corner: Annotated[
        list[str] | None,
        Option(metavar="'X;Y'", help="Four times: the neatline's corners, clockwise from the top left."),
    ] = None,
    degrees: Annotated[bool, Option("--degrees", help="The corners are in degrees on the CRS's own datum.")] = False,
    source: Annotated[Path | None, Option("--from", help="A world, .points or .map file.")] = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Give a sheet a georeference, or only a coordinate system. Every edit is kept."""
    from core.intake.adjust import place_sheet
    from core.store.sheets import sheets_by_name
    from core.store.workspace import Workspace

    residuals_px = place_sheet(sheets_by_name(Workspace(workspace), [name])[0], crs, corner or [], degrees, source)
    typer.echo("Placed." + "".join(f"\n{where}: {miss_px:.2f} px off" for where, miss_px in residuals_px.items()))


@commands.command()
def check(
    context: typer.Context,
    lines: Annotated[Path, Argument(help="A line layer.")],
    truth: Truth = None,
    scan: Annotated[Path | None, Option(help="The scan, which gives the map's edge and pixel size.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    out: Annotated[Path | None, Option(help="Write the errors to this .gpkg file.")] = None,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 if there are errors.")] = False,
    allow_ballpark: Ballpark = None,
    group_m: GroupMetres = None,
    border_m: BorderMetres = None,
    truth_end_m: TruthEndMetres = None,
    keep_junctions: Junctions = None,
) -> None:
    """Count the errors of any line layer."""
    from core.export.formats import Output, write_layers
    from core.export.layers import error_table
    from core.lines.check import check_lines
    from core.settings import Settings

    if out and out.suffix.lower() != ".gpkg":
        raise BadFile(out, "must end in .gpkg")
    report = check_lines(lines, truth, scan, Settings().changed(**context.params))
    if out:
        inputs = [path for path in (lines, truth, scan) if path]
        write_layers(out, {"errors": error_table(report.errors, report.georeference)}, Output(), inputs)
    for caveat in report.caveats:
        typer.echo(caveat, err=True)
    table = "\n".join(f"{name.replace('_', ' '):<16} {value}" for name, value in report.figures.items())
    typer.echo(json.dumps(report.figures) if as_json else table)
    raise typer.Exit(int(strict and bool(report.errors)))


@commands.command()
def export(
    out: Annotated[Path, Option(help="A .gpkg, .shp, .geojson or .dxf file for one sheet or a merge, else a folder.")],
    names: SheetNames = None,
    file_format: Annotated[
        Literal["gpkg", "shp", "geojson", "dxf"], Option("--format", case_sensitive=False, help="For a folder.")
    ] = "gpkg",
    crs: Annotated[str | None, Option(help="By default each sheet's own; WGS 84 for GeoJSON.")] = None,
    merge: Annotated[bool, Option("--merge", help="One layer, with contours joined across the seams.")] = False,
    allow_ballpark: Ballpark = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Write the workspace's corrected sheets."""
    from core.export.batch import output_paths
    from core.export.formats import SUFFIXES, Output
    from core.export.sheets import export_merged, export_sheet
    from core.store.sheets import sheets_by_name
    from core.store.workspace import Workspace

    sheets, output = sheets_by_name(Workspace(workspace), names or []), Output(crs, bool(allow_ballpark))
    targets = output_paths(["merged"] if merge else [sheet.name for sheet in sheets], out, f".{file_format}", SUFFIXES)
    if merge:
        typer.echo(f"{targets[0]}: {export_merged(sheets, targets[0], output):,} doubtful seam crossings queued")
        return
    has_failed = False
    with _progress_bar("Exporting") as progress:
        for index, (sheet, target) in enumerate(zip(sheets, targets, strict=True)):
            progress(index / len(sheets), sheet.name)
            try:
                export_sheet(sheet, target, output)
                print(f"{target}: {sheet.open_errors:,} errors left")
            except Problem as problem:
                print(problem, file=sys.stderr)
                has_failed = True
    raise typer.Exit(int(has_failed))


@commands.command()
def dem(
    lines: Annotated[Path, Argument(help="Contours with heights.")],
    out: Annotated[Path, Option(help="The .tif file to write.")],
    cell_m: Annotated[float | None, Option(min=0.001, help="By default it follows the contours' spacing.")] = None,
) -> None:
    """Make an elevation model from contours."""
    from core.export.dem import write_dem

    write_dem(lines, out, cell_m)
    typer.echo(f"Wrote {out}.")


@commands.command()
def labels(
    out: Annotated[Path, Option(help="A folder, which gets image/, mask/ and weight/.")],
    names: SheetNames = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Write the training labels as georeferenced chips."""
    from core.labels.chips import write_chips
    from core.store.sheets import sheets_by_name
    from core.store.workspace import Workspace

    sheets = [sheet for sheet in sheets_by_name(Workspace(workspace), names or []) if sheet.status != "new"]
    typer.echo(f"Wrote {sum(write_chips(sheet, out) for sheet in sheets):,} chips to {out}.")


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
    keep_junctions: Junctions = None,
    method: Annotated[
        Literal["ours", "contour-paper", "attention-paper"], papers(help="The papers' start afresh.")
    ] = "ours",
    width: Annotated[int | None, papers(min=2, max=128, help="Channels of the first block.")] = None,
    augment: Annotated[bool, papers()] = True,
    alpha: Annotated[float, papers(min=0, help="Contour paper: the weight of BALoss.")] = 100,
    depth: Annotated[Literal["4", "6", "8"], papers(help="Attention paper, as are the three switches.")] = "8",
    dropout: Annotated[bool, papers()] = True,
    gates: Annotated[bool, papers()] = True,
    aspp: Annotated[bool, papers()] = True,
    workspace: WorkspaceFolder = None,
) -> None:
    """Fine-tune a model on the workspace's labels, or on pairs of scan and truth (lines or a mask)."""
    from core.labels.training import train_model
    from core.store.models import VERDICT_TEXTS, default_model
    from core.store.workspace import Workspace
    from core.topology.errors import Rules
    from models.methods import Method

    files = pair or []
    if len(files) % 2:
        raise Problem("Each --pair takes two files: a scan and its truth.")
    opened, pairs = Workspace(workspace), list(zip(files[::2], files[1::2], strict=True))
    recipe = Method(method, width, augment, alpha, int(depth), dropout, gates, aspp)
    parent, held_to = model or default_model(opened), Rules(keep_junctions=bool(keep_junctions))
    with _progress_bar("Training") as progress:
        trained = train_model(opened, parent, minutes, progress, pairs, out, device, recipe, held_to)
    for row in [("Held out", "old", "new"), *trained.comparison()] if trained.figures else []:
        typer.echo("{:<14}{:>8}{:>8}".format(*row))
    typer.echo(f"Wrote {out}. The workspace has it as {trained.name}. {VERDICT_TEXTS[trained.verdict]}")


@contextmanager
def _progress_bar(title: str) -> Iterator[Progress]:
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    columns = (bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TimeElapsedColumn())
    with bars.Progress(
        *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty(), disable=not console.is_terminal
    ) as display:
        task = display.add_task(title, total=1)
        yield lambda share, step: display.update(task, completed=share, description=f"{title}: {step}")


def run_pickled(task: bytes) -> bytes:
    """What a worker runs. Importing this module to find it puts the others on the worker's path."""
    try:
        return pickle.dumps(pickle.loads(task)())
    except Problem as problem:
        return pickle.dumps(problem)


def _work_through(works: Sequence[Work], workers: int | None, scheduler: str | None) -> None:
    """One bad file does not stop the rest, but the exit status tells."""
    from core.jobs.many import Crew

    failures = []
    with _progress_bar(works[0].scan.name if len(works) == 1 else f"{len(works):,} scans") as progress:
        for outcome in Crew(run_pickled, workers, scheduler).run(works, progress):
            print(outcome.message, file=sys.stderr if outcome.has_failed else sys.stdout, flush=True)
            failures += [outcome.message] * outcome.has_failed
    if failures and len(works) > 1:
        typer.echo("\n  ".join([f"{len(failures):,} of {len(works):,} failed:", *failures]), err=True)
    raise typer.Exit(int(bool(failures)))


def main() -> None:
    try:
        commands(prog_name="contourdesk")
    except (Problem, OSError) as problem:
        sys.exit(str(problem))


if __name__ == "__main__":
    main()
