"""The papers' U-Nets. They see only the picture, and answer with one channel of logits."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.methods import Method

PICTURE_CHANNELS = 3
ASPP_RATES = (1, 2, 4, 8)
DROPOUT = 0.2


def _block(inputs: int, outputs: int, middle: int | None = None, dropout: float = 0) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, after in pairwise((inputs, middle or outputs, outputs)):
        layers += [nn.Conv2d(before, after, 3, padding=1, bias=False), nn.BatchNorm2d(after), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers, nn.Dropout2d(dropout))


class AttentionGate(nn.Module):
    """The coarser features decide how much of a skip connection passes."""

    def __init__(self, skip_channels: int, coarse_channels: int) -> None:
        super().__init__()
        self.from_skip = nn.Conv2d(skip_channels, skip_channels // 2, 1)
        self.from_coarse = nn.Conv2d(coarse_channels, skip_channels // 2, 1)
        self.opening = nn.Conv2d(skip_channels // 2, 1, 1)

    def forward(self, skip: Tensor, coarse: Tensor) -> Tensor:
        return skip * self.opening(torch.relu(self.from_skip(skip) + self.from_coarse(coarse))).sigmoid()


class Aspp(nn.Module):
    """Dilated convolutions in a row, so that they see 3, 7, 15 and 31 cells, with their outputs summed."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.convs = nn.ModuleList(
            [nn.Conv2d(channels, channels, 3, padding=rate, dilation=rate) for rate in ASPP_RATES]
        )

    def forward(self, features: Tensor) -> Tensor:
        total = features
        for conv in self.convs:
            features = torch.relu(conv(features))
            total = total + features
        return total


class PaperUNet(nn.Module):
    """Both papers' networks are this U-Net, with Kaiming initialisation and bilinear upsampling."""

    def __init__(self, method: Method) -> None:
        super().__init__()
        is_attention = method.name == "attention-paper"
        self.method, dropout = method, DROPOUT if is_attention and method.dropout else 0
        width, halvings = method.width or (32 if is_attention else 64), method.depth // 2 if is_attention else 4
        skips = [width << level for level in range(halvings)]
        sizes = pairwise([PICTURE_CHANNELS, *skips, skips[-1]])
        self.encoders = nn.ModuleList([_block(before, after, dropout=dropout) for before, after in sizes])
        self.aspp = Aspp(skips[-1]) if is_attention and method.aspp else nn.Identity()
        self.gates = nn.ModuleList([AttentionGate(size, size) for size in skips if is_attention and method.gates])
        self.decoders = nn.ModuleList([_block(2 * size, max(size // 2, width), size) for size in skips])
        self.head = nn.Conv2d(width, 1, 1)
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")

    def forward(self, features: Tensor) -> Tensor:
        features, skips = features[:, :PICTURE_CHANNELS], []
        for level, encoder in enumerate(self.encoders):
            features = encoder(functional.max_pool2d(features, 2) if level else features)
            skips.append(features)
        features = self.aspp(skips.pop())
        for level, skip in reversed(list(enumerate(skips))):
            features = functional.interpolate(features, skip.shape[2:], mode="bilinear")
            passed = self.gates[level](skip, features) if self.gates else skip
            features = self.decoders[level](torch.cat([passed, features], dim=1))
        return self.head(features).float()
