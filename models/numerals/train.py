"""Train the shipped number reader on generated maps: `python -m models.numerals.train --help`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import torch
import typer

from models.arrays import Array
from models.device import fast_precision
from models.examples import CHIP_PX, example_from_sheet
from models.ink import Ink
from models.muon import Muon
from models.numerals.reader import SHIPPED_READER, NumeralNet, as_batch, likeliest_texts, text_loss
from models.numerals.strips import NumberBox, straightened
from models.synthetic.chance import Dice
from models.synthetic.sheet import Materials, draw_sheet
from models.synthetic.style import random_style
from models.weights import network_bytes

BATCH_SIZE = 64
PEAK_RATE = 4e-3
REPORT_STEPS = 250


class Sample(NamedTuple):
    image: Array
    ink: Ink | None
    box: NumberBox
    text: str


def train(
    sheets: int = 2500,
    steps: int = 4000,
    fonts: Annotated[list[Path] | None, typer.Option(help="A folder of fonts; repeatable.")] = None,
    out: Path = SHIPPED_READER,
) -> None:
    torch.manual_seed(0)
    dice, materials = Dice(0), Materials.from_folders(None, fonts)
    samples = [sample for seed in range(sheets) for sample in _samples(dice, seed, materials)]
    network = NumeralNet().to(memory_format=torch.channels_last)
    kernels = [parameter for parameter in network.parameters() if parameter.ndim == 4][:-1]
    others = [parameter for parameter in network.parameters() if all(parameter is not kernel for kernel in kernels)]
    optimizers = [Muon(kernels, weight_decay=0.05), torch.optim.AdamW(others)]
    is_right: list[bool] = []
    for step in range(1, steps + 1):
        strips, inks, texts = zip(*(_view(dice, dice.pick(samples)) for _ in range(BATCH_SIZE)), strict=True)
        with fast_precision(torch.device("cpu")):
            columns = network(as_batch(strips, inks))
        network.zero_grad()
        text_loss(columns, texts).mean().backward()
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = PEAK_RATE * min(1, step / 30, 1.5 * (1 - step / steps))
            optimizer.step()
        is_right += [read == text for read, text in zip(likeliest_texts(columns), texts, strict=True) if text]
        if step % REPORT_STEPS == 0 or step == steps:
            print(f"step {step}: {np.mean(is_right):.1%} of {len(samples):,} numbers read right", flush=True)
            is_right.clear()
            out.write_bytes(network_bytes(network))


def _samples(dice: Dice, seed: int, materials: Materials) -> list[Sample]:
    style = replace(random_style(dice), has_contours=True, has_collar=False, numbers_per_square=70)
    style.spacing_px = max(min(style.spacing_px, 30), 3 * style.stroke_px)
    sheet = draw_sheet(seed, (CHIP_PX, CHIP_PX), materials, style)
    ink = example_from_sheet(sheet).ink
    return [
        Sample(sheet.image, ink, box, text)
        for box, text in sheet.relief.numbers
        if (np.abs(box.centre - CHIP_PX / 2) < (CHIP_PX - box.length_px) / 2).all()
    ]


def _view(dice: Dice, sample: Sample) -> tuple[Array, Ink | None, str]:
    """The number as loosely framed as the segmentation frames it; or upside down; or somewhere with none."""
    centre, heading, length_px, height_px = sample.box
    text, choice = sample.text, dice.random()
    if choice < 0.2:
        heading, text = -heading, ""
    elif choice < 0.25:
        centre, text = centre + heading[::-1] * (-1, 1) * 1.2 * height_px, ""
    heading = heading + heading[::-1] * (-1, 1) * dice.normal(0, 0.06)
    sizes = dice.lognormal(0, 0.11, 2) * (length_px, height_px)
    box = NumberBox(centre + dice.normal(0, 0.09 * height_px, 2), heading, *sizes)
    return straightened(sample.image, box), sample.ink if dice.chance(0.9) else None, text


if __name__ == "__main__":
    typer.run(train)
