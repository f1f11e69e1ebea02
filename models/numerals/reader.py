"""The network that reads a straightened number."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from models.arrays import Array
from models.ink import INPUT_CHANNELS, Ink, network_input
from models.numerals.strips import STRIP_HEIGHT_PX

SHIPPED_READER = Path(__file__).parents[1] / "shipped" / "numerals.safetensors"
# The first is the blank of connectionist temporal classification.
SIGNS = "_0123456789."
NUMBER = re.compile(r"(0|[1-9]\d{0,4})(\.\d{1,2})?")


class NumeralNet(nn.Sequential):
    """For each column of a strip, the log-probability of each sign. Upside-down text reads as nothing."""

    def __init__(self) -> None:
        def layer(inputs: int, outputs: int, kernel: tuple[int, int] = (3, 3), stride: int = 1) -> nn.Module:
            padding = (1 if kernel[0] == 3 else 0, kernel[1] // 2)
            return nn.Sequential(
                nn.Conv2d(inputs, outputs, kernel, stride, padding), nn.BatchNorm2d(outputs), nn.ReLU()
            )

        super().__init__(
            layer(INPUT_CHANNELS, 16),
            layer(16, 48, stride=2),
            layer(48, 48),
            layer(48, 80, stride=2),
            layer(80, 80),
            layer(80, 128, (STRIP_HEIGHT_PX // 4, 1)),
            layer(128, 128, (1, 5)),
            layer(128, 96, (1, 7)),
            nn.Conv2d(96, len(SIGNS), 1),
        )

    def forward(self, features: Tensor) -> Tensor:
        return super().forward(features)[:, :, 0].float().log_softmax(1).permute(2, 0, 1)


def as_batch(strips: Sequence[Array], inks: Sequence[Ink | None]) -> Tensor:
    features = [network_input(np.ascontiguousarray(strip), ink) for strip, ink in zip(strips, inks, strict=True)]
    batch = torch.from_numpy(np.stack(features)).permute(0, 3, 1, 2)
    # Whatever the tint and however pale the print, the numerals then stand out alike.
    middle = batch[..., 4:-4, 28:-28]
    return (batch - middle.mean((2, 3), keepdim=True)) / (middle.std((2, 3), keepdim=True) + 0.08)


def text_loss(columns: Tensor, texts: Sequence[str]) -> Tensor:
    """For each strip, the negative log-probability that it says its text."""
    signs = torch.tensor([SIGNS.index(sign) for text in texts for sign in text], dtype=torch.long)
    widths, lengths = (len(columns),) * len(texts), tuple(map(len, texts))
    return functional.ctc_loss(columns, signs, torch.tensor(widths), torch.tensor(lengths), reduction="none")


def likeliest_texts(columns: Tensor) -> list[str]:
    return ["".join(SIGNS[sign] for sign, _ in groupby(row) if sign) for row in columns.argmax(2).T.tolist()]


@torch.inference_mode()
def read_numbers(strips: Sequence[Array], ink: Ink | None) -> list[dict[float, float]]:
    """For each strip, the probability of each value that it may show, either way up."""
    if not strips:
        return []
    both_ways = [side for strip in strips for side in (strip, strip[::-1, ::-1])]
    columns = torch.cat([_shipped_network()(part) for part in as_batch(both_ways, [ink] * len(both_ways)).split(64)], 1)
    texts = likeliest_texts(columns)
    readings: list[dict[float, float]] = [{} for _ in strips]
    for index, (text, chance) in enumerate(zip(texts, (-text_loss(columns, texts)).exp().tolist(), strict=True)):
        if NUMBER.fullmatch(text):
            readings[index // 2][float(text)] = chance
    return readings


@cache
def _shipped_network() -> NumeralNet:
    network = NumeralNet()
    network.load_state_dict(load_file(SHIPPED_READER))
    return network.eval()
