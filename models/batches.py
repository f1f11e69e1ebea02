"""Batches of randomly cut and turned examples. The cutting is done on the device, or a GPU would wait for it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import default_collate

from models.examples import Example
from models.ink import DENSITY_OF_BYTE, Ink, input_mixing
from models.synthetic.chance import Dice

# On smaller crops the network learns to lean on the padding, and fails on whole tiles.
CROP_PX = 320
INK_KNOWN_SHARE = 0.7
INK_GUESSES = 8


class Batch(NamedTuple):
    """Channels come second, as the network has them."""

    features: Tensor
    centreline: Tensor
    trust: Tensor
    kind: Tensor
    direction: Tensor
    signs: Tensor


class Chips(NamedTuple):
    """One example or a stack of them, with channels last."""

    mixings: Tensor  # from densities to features, for each guess at the ink
    image: Tensor
    centreline: Tensor
    trust: Tensor
    kind: Tensor
    direction: Tensor
    signs: Tensor


def make_batch(
    dice: Dice, examples: Sequence[Example], device: torch.device, crop_px: int = CROP_PX, is_varied: bool = True
) -> Batch:
    stack = default_collate([chip_of(dice, example, is_varied) for example in examples])
    return cut_batch(dice, Chips(*(part.to(device) for part in stack)), crop_px, is_varied)


def chip_of(dice: Dice, example: Example, is_varied: bool = True) -> Chips:
    mixings = [
        input_mixing(_guessed(dice, example.ink)) * (dice.log_uniform(0.8, 1.25) if is_varied else 1)
        for _ in range(INK_GUESSES)
    ]
    rasters = (example.image, example.centreline, example.trust, example.kind, example.direction, example.signs)
    return Chips(torch.tensor(np.stack(mixings)), *(torch.tensor(np.atleast_3d(raster)) for raster in rasters))


def cut_batch(dice: Dice, chips: Chips, crop_px: int = CROP_PX, is_varied: bool = True) -> Batch:
    height, width = chips.image.shape[1:3]
    top, left = (2 * int(dice.integers((side - crop_px) // 2 + 1)) for side in (height, width))
    flipped_axes = [axis for axis in (1, 2) if is_varied and dice.chance(0.5)]
    is_transposed = is_varied and dice.chance(0.5)

    def cut(rasters: Tensor) -> Tensor:
        cell = height // rasters.shape[1]
        part = rasters[:, top // cell : (top + crop_px) // cell, left // cell : (left + crop_px) // cell]
        part = part.flip(flipped_axes)
        return (part.transpose(1, 2) if is_transposed else part).contiguous()

    image, centreline, trust, kind, direction, signs = map(cut, chips[1:])
    direction[..., 0] *= -1 if is_transposed else 1
    direction[..., 1] *= (-1) ** len(flipped_axes)
    mixing = chips.mixings[:, int(dice.integers(INK_GUESSES))].mT
    densities = torch.from_numpy(DENSITY_OF_BYTE).to(image.device, non_blocking=True)[image.int()]
    features = torch.baddbmm(mixing[:, 3:], densities.flatten(1, 2), mixing[:, :3]).unflatten(1, (crop_px, crop_px))
    return Batch(*(part.permute(0, 3, 1, 2) for part in (features, centreline, trust, kind, direction, signs)))


def _guessed(dice: Dice, ink: Ink | None) -> Ink | None:
    """In use the ink is measured over a whole sheet, so it is never exact for one crop."""
    if ink is None or not dice.chance(INK_KNOWN_SHARE):
        return None
    stroke = ink.stroke * dice.normal(1, 0.05, 3) * dice.log_uniform(0.75, 1.35)
    return Ink(tuple(ink.paper + dice.normal(0, 0.025, 3)), tuple(stroke))
