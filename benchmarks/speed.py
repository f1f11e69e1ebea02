"""How long things take: `python -m benchmarks.speed --help`. Run it on an idle machine."""

import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import replace
from uuid import uuid4

import numpy as np
import rasterio
import torch
import typer
from playwright.sync_api import sync_playwright
from rasterio.windows import Window

from benchmarks.common import COLOUR_SCANS, TestSet, contourdesk, drawn_scan, report, scratch, truth_beside
from benchmarks.server import Server
from core.extraction import extract, load_predictor
from core.intake.add import add_sheet
from core.repair.automatic import repair
from core.repair.site import Site
from core.scans.reader import Scan, open_scan
from core.settings import Settings
from core.tracing.ridges import trace_ridges
from core.tracing.segment import segment
from core.tracing.survey import survey
from models.device import keep_freed_memory
from models.methods import Method
from models.papers.unets import PaperUNet
from models.prediction import SHIPPED_WEIGHTS, prediction_of_ridges

benchmarks = typer.Typer()
PAPER_CHIP_PX = 512
ATLAS_SHEETS = 16_301


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@torch.inference_mode()
def _paper_seconds(scan: Scan, chips: int) -> float:
    network, chip = PaperUNet(Method("contour-paper")).eval(), torch.rand(1, 3, PAPER_CHIP_PX, PAPER_CHIP_PX)
    chip_s = np.median([_seconds(lambda: network(chip)) for _ in range(chips)])
    return float(chip_s * scan.width * scan.height / PAPER_CHIP_PX**2)


@benchmarks.command()
def sheet(test_set: TestSet, paper_chips: int = 12) -> None:
    """state5k as a whole process, beside the paper's U-Net. That is timed on some chips, and scaled to the sheet."""
    path = drawn_scan(test_set, "state5k")
    with scratch() as (folder, _), open_scan(path) as scan:
        run = sorted(contourdesk("extract", path, "--out", folder, "--device", "cpu") for _ in range(3))[1]
        report("extract", {"seconds": run.seconds, "GB": run.peak_gb})
        paper_s = _paper_seconds(scan, paper_chips)
        report("paper's U-Net", {"seconds": paper_s, "times slower": paper_s / run.seconds})
        keep_freed_memory()
        helped_s = _paper_seconds(scan, paper_chips)
        report("the same, keeping freed memory as we do", {"seconds": helped_s, "times slower": helped_s / run.seconds})

        predict = load_predictor(SHIPPED_WEIGHTS, "cpu")
        found, raw = survey(scan, predict), extract(scan, predict, Settings(repair=False))
        network_s = _seconds(lambda: segment(scan, predict, found.scale, found.ink, open_scale=found.open_scale))
        report(
            "network, with reading", {"scale": found.scale, "seconds": network_s, "times faster": paper_s / network_s}
        )
        assert (evidence := raw.evidence) is not None
        tracing_s = _seconds(lambda: trace_ridges(evidence.prediction))
        repair_s = _seconds(lambda: repair(Site(raw.graph, evidence, raw.edge), scan))
        report("seconds", {"tracing": tracing_s, "repair": repair_s})


@benchmarks.command()
def grass(test_set: TestSet) -> None:
    """From the mask of state5k to lines, beside GRASS. Reading the mask is left out for both."""
    with scratch() as (folder, _):
        contourdesk("extract", drawn_scan(test_set, "state5k"), "--out", folder, "--mask")
        mask, location = folder / "state5k.mask.tif", folder / "grass"
        with rasterio.open(mask) as file:
            probability = file.read(1) * np.uint8(255)
        ours_s = _seconds(lambda: trace_ridges(prediction_of_ridges(probability)))

        def run(script: str) -> None:
            subprocess.run(
                ["grass", location / "PERMANENT", "--exec", "sh", "-ec", script], check=True, capture_output=True
            )

        subprocess.run(["grass", "-e", "-c", mask, location], check=True, capture_output=True)
        run(f"r.in.gdal -o input={mask} output=mask; r.null mask setnull=0")
        steps = "r.thin mask out=thin; r.to.vect thin out=raw type=line; v.clean raw out=lines tool=rmdangle thr=5"
        grass_s = _seconds(lambda: run(steps)) - _seconds(lambda: run("true"))
    report("mask to lines, s", {"ours": ours_s, "GRASS": grass_s, "times faster": grass_s / ours_s})


@benchmarks.command()
def scale(test_set: TestSet, across: int = 5, down: int = 2) -> None:
    """state5k mirrored into a mosaic of ten; the real scans one by one; and a batch."""
    path = drawn_scan(test_set, "state5k")
    with scratch() as (folder, _), rasterio.open(path) as source:
        size = {
            "width": across * source.width,
            "height": down * source.height,
            "tiled": True,
            "blockxsize": 256,
            "blockysize": 256,
        }
        with rasterio.open(folder / "large.tif", "w", **source.profile | size | {"jpeg_quality": 92}) as large:
            for row, column in np.ndindex(down, across):
                window = Window(column * source.width, row * source.height, source.width, source.height)
                large.write(source.read()[:, :: (-1) ** row, :: (-1) ** column], window=window)
        one, many = (contourdesk("extract", scan, "--out", folder) for scan in (path, folder / "large.tif"))
        report(
            f"{across * down} times the pixels",
            {"seconds": many.seconds, "times as long": many.seconds / one.seconds, "GB": many.peak_gb},
        )
        for name in COLOUR_SCANS:
            report(
                name, {"seconds": contourdesk("extract", test_set / "data" / "scans" / name, "--out", folder).seconds}
            )
        copies = [shutil.copyfile(path, folder / f"copy{index}.tif") for index in range(8)]
        each_s = contourdesk("extract", *copies, "--out", folder).seconds / len(copies)
        report("a batch", {"seconds a sheet": each_s, f"hours for {ATLAS_SHEETS:,}": each_s * ATLAS_SHEETS / 3600})


@benchmarks.command()
def waits(test_set: TestSet, sheets: int = 16_000) -> None:
    """Everything else that users wait for, on state5k."""
    path = drawn_scan(test_set, "state5k")
    with scratch() as (folder, workspace), sync_playwright() as playwright:
        out, place = folder / "out.gpkg", ("--workspace", workspace.root)
        commands: dict[str, tuple[object, ...]] = {
            "--help": ("--help",),
            "add": ("add", path, *place),
            "export": ("export", "--out", out, *place),
            "check": ("check", out),
            "check with truth": ("check", out, "--scan", path, "--truth", truth_beside(path)),
            "dem": ("dem", out, "--out", folder / "dem.tif"),
        }
        report("seconds", {name: contourdesk(*arguments).seconds for name, arguments in commands.items()})

        model = add_sheet(workspace, drawn_scan(test_set, "faded"), Settings())
        with workspace.transaction():
            for index in range(sheets):
                (copy := replace(model, id=uuid4().hex, name=f"sheet {index}")).insert()
                copy.folder.symlink_to(model.folder)
        page, started = (
            playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(),
            time.perf_counter(),
        )
        with Server(workspace) as server:

            def show(address: str, text: str) -> None:
                page.goto(server.url + address)
                page.get_by_text(text).first.wait_for()

            show("/", "sheets listed")
            figures = {
                "start-up to Sheets": time.perf_counter() - started,
                "Sheets": _seconds(lambda: show("/", "sheets listed")),
            }
            report(
                f"seconds with {sheets:,} sheets",
                figures | {"Training": _seconds(lambda: show("/training", "0 labels"))},
            )


if __name__ == "__main__":
    benchmarks()
