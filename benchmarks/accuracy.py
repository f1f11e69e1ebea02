"""How good the lines are with default settings: `python -m benchmarks.accuracy --help`."""

from pathlib import Path
from statistics import median

import cv2
import geopandas as gpd
import numpy as np
import typer

from benchmarks.common import (
    COLOUR_SCANS,
    DRAWN,
    TestSet,
    contourdesk,
    drawn_scan,
    reference_score,
    report,
    scratch,
    truth_beside,
)
from core.export.geotiff import geotiff_bytes
from core.intake.add import add_sheet
from core.review.desk import Desk
from core.review.pictures import picture_of
from core.scans.reader import open_scan
from core.settings import Settings
from core.store import log
from models.synthetic.chance import Dice
from models.synthetic.damage import add_noise

benchmarks = typer.Typer()


@benchmarks.command()
def drawn(test_set: TestSet, vectorizer: str = "ridges") -> None:
    """The drawn sheets, against their truth."""
    with scratch() as (folder, _):
        scans = [drawn_scan(test_set, name) for name in DRAWN]
        contourdesk("extract", *scans, "--out", folder, "--vectorizer", vectorizer)
        scores = [reference_score(test_set, "judge", folder / f"{scan.stem}.gpkg", scan) for scan in scans]
    for name, score in zip(DRAWN, scores, strict=True):
        report(name, score)
    report("all", {name: sum(score[name] for score in scores) for name in ("errors", "wrong_joins")})


@benchmarks.command()
def real(test_set: TestSet) -> None:
    """The real scans, against model-labelled points."""
    with scratch() as (folder, _):
        scans = [
            test_set / "data" / "scans" / name for name in (*COLOUR_SCANS, "capraia.tif", "dufour_no_contours.tif")
        ]
        contourdesk("extract", *scans, "--out", folder)
        scores = [reference_score(test_set, "probe", folder / f"{scan.stem}.gpkg", scan) for scan in scans[:-1]]
        with open_scan(scans[-1]) as scan:
            lines = gpd.read_file(folder / f"{scans[-1].stem}.gpkg", layer="contours").geometry.to_numpy()
            length_px = sum(line.length for line in lines) / abs(scan.georeference.transform.determinant) ** 0.5
    for path, score in zip(scans, scores, strict=False):
        report(path.stem, score)
    totals = {name: np.sum([score[name] for score in scores[:-1]], axis=0).tolist() for name in ("found", "false")}
    report("colour scans", totals | {"median ends_per_kpx": median(score["ends_per_kpx"] for score in scores[:-1])})
    report(scans[-1].stem, {"px of line": round(length_px)})


@benchmarks.command()
def noise(test_set: TestSet, name: str = "quad24k") -> None:
    """A drawn sheet with a share of its pixels turned to noise."""
    path = drawn_scan(test_set, name)
    with scratch() as (folder, _), open_scan(path) as scan:
        for share in (0.01, 0.03, 0.05):
            noisy = add_noise(Dice(0), scan.read(0, 0, scan.width, scan.height), share)
            (folder / "noisy.tif").write_bytes(geotiff_bytes(noisy, scan.georeference))
            contourdesk("extract", folder / "noisy.tif", "--out", folder)
            score = reference_score(test_set, "judge", folder / "noisy.gpkg", path, truth_beside(path))
            report(f"{name}, {share:.0%}", {key: score[key] for key in ("completeness", "correctness", "errors")})


@benchmarks.command()
def audit(scan: Path, picture: Path, count: int = 35) -> None:
    """A contact sheet of random automatic fixes, to be judged by eye."""
    with scratch() as (_, workspace):
        desk = Desk(workspace, add_sheet(workspace, scan, Settings()).id)
        entries = log.entries(desk.sheet, "origin = 'automatic'")
        tiles = [picture_of(desk, entries[index].edit) for index in Dice(0).permutation(len(entries))[:count]]
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % 7)
    cv2.imwrite(
        picture, np.vstack([np.hstack(tiles[start : start + 7]) for start in range(0, len(tiles), 7)])[..., ::-1]
    )
    report(scan.stem, {"automatic fixes": len(entries), "errors left": desk.sheet.open_errors})


if __name__ == "__main__":
    benchmarks()
