"""The segmentation network: two small U-Nets in a row, which do nearly all their work at reduced size."""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.arrays import KINDS
from models.ink import INPUT_CHANNELS
from models.prediction import DETAIL_CELL_PX, SIGN_CHANNELS

OUTPUT_SIZES = (DETAIL_CELL_PX**2, len(KINDS), 2, SIGN_CHANNELS)
# Of the blocks after each halving.
DILATIONS = ((1,), (1, 1), (1, 2, 3, 2, 1))


class Outputs(NamedTuple):
    """Logits, except for the direction."""

    centreline: Tensor
    kind: Tensor
    direction: Tensor  # cosine and sine of twice the contours' angle
    signs: Tensor  # printed numbers, slope ticks, places where contours stop


class Residual(nn.Module):
    def __init__(self, channels: int, dilation: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(channels, channels, 3, padding=dilation, dilation=dilation)

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu_(self.conv(features).add_(features))


def _halving(inputs: int, outputs: int, *dilations: int, kernel: int = 3) -> nn.Sequential:
    blocks = [Residual(outputs, dilation) for dilation in dilations]
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, 2, 1), nn.ReLU(inplace=True), *blocks)


class Stage(nn.Module):
    """A U-Net with these numbers of channels at a half, a quarter, an eighth and a sixteenth of the size."""

    def __init__(self, *widths: int) -> None:
        super().__init__()
        self.stem = _halving(INPUT_CHANNELS, widths[0], kernel=4)
        steps = list(pairwise(widths))
        self.encoders = nn.ModuleList(_halving(*step, *each) for step, each in zip(steps, DILATIONS, strict=True))
        self.narrowings = nn.ModuleList(nn.Conv2d(wide, narrow, 1) for narrow, wide in steps[::-1])
        self.decoders = nn.ModuleList(nn.Sequential(Residual(width), Residual(width)) for width in widths[-2::-1])
        self.head = nn.Conv2d(widths[0], sum(OUTPUT_SIZES), 1)

    def forward(self, picture: Tensor, earlier: Tensor | None = None) -> tuple[Outputs, Tensor]:
        """The answer, and the features that it was read from. `earlier` is those of the stage before."""
        features, skips = self.stem(picture), []
        if earlier is not None:
            features = features + earlier
        for encoder in self.encoders:
            skips.append(features)
            features = encoder(features)
        for narrowing, decoder in zip(self.narrowings, self.decoders, strict=True):
            features = decoder(functional.interpolate(narrowing(features), scale_factor=2).add_(skips.pop()))
        centreline, *others = self.head(features).float().split(OUTPUT_SIZES, dim=1)
        return Outputs(functional.pixel_shuffle(centreline, DETAIL_CELL_PX), *others), features


class ContourNet(nn.Module):
    """The first stage is enough for a clean print. The second thinks over what the first has left in doubt.

    There are no normalisation layers, so a tile's result never depends on the rest of its batch.
    """

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = Stage(32, 48, 80, 128), Stage(32, 64, 96, 160)

    def forward(self, picture: Tensor) -> tuple[Outputs, Outputs]:
        draft, features = self.first(picture)
        return draft, self.second(picture, features)[0]
