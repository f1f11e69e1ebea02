"""How often a lone line that is deleted for its black ink was no contour: `python -m benchmarks.black_lines --help`."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np
import typer

from benchmarks.common import report
from core.extraction import extract, load_predictor
from core.generated import as_scan, truth_of
from core.repair.automatic import mend
from core.repair.black_lines import black_lines, lone_lines
from core.repair.oracle import Oracle
from core.repair.site import Site
from core.settings import Settings
from models.prediction import SHIPPED_WEIGHTS
from models.synthetic.chance import Dice
from models.synthetic.sheet import draw_sheet
from models.synthetic.style import random_style

# Far from the seeds on which the rule was made.
FIRST_SEED = 710_000
SHEET_PX = (1120, 1280)


def black(sheets: int = 1000, workers: int = 2) -> None:
    """On flat ground, with contours in a brown so dull that the network mistakes other lines for them."""
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        report("all", sum(pool.map(_tally, range(FIRST_SEED, FIRST_SEED + sheets)), Counter()))


def _tally(seed: int) -> Counter[str]:
    dice = Dice(seed)
    style = random_style(dice)
    black_ink = np.full(3, dice.uniform(0.15, 0.4), np.float32)
    brown_ink = black_ink + np.array([1, 0.45, 0.15], np.float32) * dice.uniform(0.08, 0.25)
    inks = style.inks | {"relief": brown_ink, "black": black_ink, "water": black_ink}
    style = replace(style, inks=inks, spacing_px=dice.uniform(20, 45) * style.stroke_px, has_contours=True)
    sheet = draw_sheet(seed, SHEET_PX, style=replace(style, is_monochrome=False, is_classified=False))
    with as_scan(sheet.image) as scan:
        raw, truth = extract(scan, load_predictor(SHIPPED_WEIGHTS, "cpu"), Settings(repair=False)), truth_of(sheet)
        if raw.evidence is None or not truth.stretches:
            return Counter()
        mend(site := Site(raw.graph, raw.evidence, raw.edge))
        deleted = black_lines(site, scan)
    lone, names = lone_lines(site), {0.0: "contours", 1.0: "false lines"}
    answers = Oracle(truth, raw.stroke_px).false_lines(lone) if lone else np.empty(0)
    return Counter(
        f"{names.get(answer, 'partly contours')} {'deleted' if line in deleted else 'kept'}"
        for line, answer in zip(lone, answers.tolist(), strict=True)
    )


if __name__ == "__main__":
    typer.run(black)
