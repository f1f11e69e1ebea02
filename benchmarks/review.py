"""Work for a simulated operator, and what their labels teach: `python -m benchmarks.review --help`."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import typer

from benchmarks.common import DRAWN, TestSet, contourdesk, drawn_scan, reference_score, report, scratch, truth_beside
from benchmarks.simulated import SimulatedOperator
from core.generated import truth_of, write_sheet
from core.intake.add import add_sheet
from core.review.desk import Desk
from core.settings import Settings
from models.synthetic.chance import Dice
from models.synthetic.sheet import draw_sheet
from models.synthetic.style import random_style

benchmarks = typer.Typer()
# Far from the seeds that the judges are calibrated on.
FIRST_SEED = 900_000
SHEET_PX = (600, 800)


@benchmarks.command()
def operator(sheets: int = 10, wear: float = 0.8) -> None:
    """Actions per finished sheet, on worn and cluttered generated sheets."""
    tallies: dict[str, Counter[str]] = {"ridges": Counter(), "paper": Counter()}
    with scratch() as (folder, workspace):
        for seed in range(FIRST_SEED, FIRST_SEED + sheets):
            style = replace(
                random_style(Dice(seed)), has_contours=True, has_collar=False, wear=wear, clutter=1.5 * wear
            )
            style.spacing_px = min(max(style.spacing_px, 6 * style.stroke_px), 30)
            sheet = draw_sheet(seed, SHEET_PX, style=style)
            # The app is not given the truth, which would keep every true end out of the queue.
            scan, _ = write_sheet(folder / f"{seed}.tif", sheet)
            for vectorizer, tally in tallies.items():
                desk = Desk(workspace, add_sheet(workspace, scan, Settings().changed(vectorizer=vectorizer)).id)
                tally.update((worker := SimulatedOperator(desk, truth_of(sheet))).work())
                tally.update(actions=worker.sweep_actions(), left=desk.sheet.open_errors)
    for vectorizer, tally in tallies.items():
        shares = {f"{name} right": tally[name] / tally["errors"] for name in ("first", "offered")}
        report(vectorizer, {f"{name} a sheet": tally[name] / sheets for name in ("errors", "actions", "left")} | shares)


@benchmarks.command()
def pair(test_set: TestSet, minutes: float = 5) -> None:
    """Train on the truth of slate_a, and score slate_b."""
    first = drawn_scan(test_set, "series/slate_a")
    with scratch() as (folder, workspace):
        model = folder / "pair.safetensors"
        contourdesk(
            "train",
            "--pair",
            first,
            truth_beside(first),
            "--minutes",
            minutes,
            "--out",
            model,
            "--workspace",
            workspace.root,
        )
        _compare(test_set, folder, model, ["series/slate_b"])


@benchmarks.command()
def loop(test_set: TestSet, minutes: float = 5, edits: int = 150) -> None:
    """Train on a simulated operator's edits of slate_a alone, and score slate_b and the ordinary sheets."""
    first = drawn_scan(test_set, "series/slate_a")
    with scratch() as (folder, workspace):
        desk = Desk(workspace, add_sheet(workspace, first, Settings(), truth_beside(first)).id)
        assert desk.truth is not None
        report("slate_a", SimulatedOperator(desk, desk.truth).work(edits))
        contourdesk(
            "train", "--minutes", minutes, "--out", model := folder / "loop.safetensors", "--workspace", workspace.root
        )
        _compare(test_set, folder, model, ["series/slate_b", *DRAWN])


def _compare(test_set: Path, folder: Path, model: Path, names: list[str]) -> None:
    scans = [drawn_scan(test_set, name) for name in names]
    for title, choice in (("shipped", "shipped"), ("trained", model)):
        contourdesk("extract", *scans, "--model", choice, "--out", folder / title)
        for scan in scans:
            score: dict[str, Any] = reference_score(test_set, "judge", folder / title / f"{scan.stem}.gpkg", scan)
            report(
                f"{scan.stem}, {title}",
                {key: score[key] for key in ("errors", "wrong_joins", "completeness", "correctness")},
            )


if __name__ == "__main__":
    benchmarks()
