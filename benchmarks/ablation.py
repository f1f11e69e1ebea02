"""The papers' ablations beside our network, at equal training time: `python -m benchmarks.ablation --help`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely
import typer

from benchmarks.common import report, scratch
from core.extraction import ModelFile
from core.generated import truth_of, write_sheet
from core.labels.examples import Lesson, cut_examples
from core.labels.trial import try_models
from core.topology.errors import Rules, Yardstick
from models.examples import Example
from models.finetune import fit
from models.methods import Method
from models.synthetic.chance import Dice
from models.synthetic.sheet import draw_sheet
from models.synthetic.style import random_style

SHEET_PX = 768
TAUGHT_SHEETS, TESTED_SHEETS = 24, 3
STYLE_SEED = 4


def variants(width: int) -> dict[str, Method]:
    contour, attention = Method("contour-paper", width, alpha=0), Method("attention-paper", width)
    return {
        "ours": Method(),
        "contour paper: U-Net": replace(contour, augment=False),
        "contour paper: augmented": contour,
        **{f"contour paper: BALoss, alpha {alpha}": replace(contour, alpha=alpha) for alpha in (10, 50, 100)},
        "attention paper: U-Net": replace(attention, gates=False, aspp=False),
        "attention paper: gates": replace(attention, aspp=False),
        "attention paper: ASPP": replace(attention, gates=False),
        **{f"attention paper: both, depth {depth}": replace(attention, depth=depth) for depth in (4, 6, 8)},
    }


def ablation(minutes_each: float = 4.5, width: int = 4, device: str = "auto") -> None:
    """On one generated series, as each paper works on one."""
    style = replace(
        random_style(Dice(STYLE_SEED)), has_contours=True, stroke_px=2.2, index_stroke_px=3.8, spacing_px=14
    )
    with scratch() as (folder, _):
        lessons = []
        for seed in range(TAUGHT_SHEETS + TESTED_SHEETS):
            sheet = draw_sheet(
                seed, (SHEET_PX, SHEET_PX), style=replace(style, has_collar=False, has_form_lines=False, wear=0.4)
            )
            scan, whole = write_sheet(folder / f"{seed}.tif", sheet)[0], shapely.box(0, 0, SHEET_PX, SHEET_PX)
            lessons.append(
                Lesson(scan, truth_of(sheet), whole, style.stroke_px, 1, Yardstick(Rules(), np.eye(2)), True)
            )
        for title, method in variants(width).items():
            examples = [example for lesson in lessons[:TAUGHT_SHEETS] for _, example in cut_examples(lesson, method)]
            content, steps = _trained(method, examples, minutes_each, device)
            (figures,) = try_models(lessons[TAUGHT_SHEETS:], ModelFile(Path(title), content).predictor(device))[0]
            report(title, {"steps": steps} | figures.model_dump())


def _trained(method: Method, examples: list[Example], minutes: float, device: str) -> tuple[bytes, int]:
    losses: list[float] = []
    return fit(method, None, examples, 60 * minutes, device, lambda _, loss: losses.append(loss)), len(losses)


if __name__ == "__main__":
    typer.run(ablation)
