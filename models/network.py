"""The segmentation network: a small U-Net that does nearly all its work at reduced size."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.arrays import KINDS
from models.ink import INPUT_CHANNELS
from models.prediction import DETAIL_CELL_PX, SIGN_CHANNELS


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


class ContourNet(nn.Module):
    """It has no normalisation layers, so a tile's result never depends on the rest of its batch."""

    def __init__(self) -> None:
        super().__init__()
        self.encoders = nn.ModuleList(
            [
                _halving(INPUT_CHANNELS, 32, kernel=4),
                _halving(32, 48, 1),
                _halving(48, 80, 1, 1),
                _halving(80, 128, 1, 2, 3, 2, 1),
            ]
        )
        self.narrowings = nn.ModuleList([nn.Conv2d(128, 80, 1), nn.Conv2d(80, 48, 1), nn.Conv2d(48, 32, 1)])
        self.decoders = nn.ModuleList(
            [
                nn.Sequential(Residual(80), Residual(80)),
                nn.Sequential(Residual(48), Residual(48)),
                nn.Sequential(Residual(32), Residual(32)),
            ]
        )
        self.output_sizes = [DETAIL_CELL_PX**2, len(KINDS), 2, SIGN_CHANNELS]
        self.head = nn.Conv2d(32, sum(self.output_sizes), 1)

    def forward(self, features: Tensor) -> Outputs:
        skips = []
        for encoder in self.encoders:
            features = encoder(features)
            skips.append(features)
        for narrowing, decoder, skip in zip(self.narrowings, self.decoders, skips[-2::-1], strict=True):
            features = decoder(functional.interpolate(narrowing(features), scale_factor=2).add_(skip))
        centreline, *others = self.head(features).float().split(self.output_sizes, dim=1)
        return Outputs(functional.pixel_shuffle(centreline, DETAIL_CELL_PX), *others)
