"""Batches of randomly cut and turned examples."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from models.arrays import Array
from models.examples import CHIP_PX, Example, example_from_sheet
from models.ink import Ink, network_input
from models.synthetic.chance import Dice
from models.synthetic.sheet import Materials, draw_sheet

# On smaller crops the network learns to lean on the padding, and fails on whole tiles.
CROP_PX = 320
INK_KNOWN_SHARE = 0.7


class Batch(NamedTuple):
    """Channels come second, as the network has them."""

    features: Tensor
    centreline: Tensor
    trust: Tensor
    kind: Tensor
    direction: Tensor
    signs: Tensor


class SyntheticPool:
    """Drawing a sheet costs about two training steps' worth of crops, so each is used many times."""

    def __init__(self, dice: Dice, materials: Materials, uses_per_sheet: int = 10, capacity: int = 2500) -> None:
        self.dice, self.materials, self.uses_per_sheet = dice, materials, uses_per_sheet
        self.examples: deque[Example] = deque(maxlen=capacity)
        self.taken = 0

    def take(self) -> Example:
        self.taken += 1
        # A young pool is refreshed faster, or its first sheets would be learnt by heart.
        if self.taken % min(self.uses_per_sheet, 1 + len(self.examples) // 40) == 0:
            sheet = draw_sheet(int(self.dice.integers(1 << 32, 1 << 62)), (CHIP_PX, CHIP_PX), self.materials)
            self.examples.append(example_from_sheet(sheet))
            return self.examples[-1]
        return self.dice.pick(self.examples)


def make_batch(
    dice: Dice, examples: Sequence[Example], device: torch.device, crop_px: int = CROP_PX, is_varied: bool = True
) -> Batch:
    columns = zip(*(_crop(dice, example, crop_px, is_varied) for example in examples), strict=True)
    return Batch(*(torch.from_numpy(np.stack(column)).permute(0, 3, 1, 2).to(device) for column in columns))


def _crop(dice: Dice, example: Example, crop_px: int, is_varied: bool) -> list[Array]:
    height, width = example.image.shape[:2]
    top, left = (2 * int(dice.integers((side - crop_px) // 2 + 1)) for side in (height, width))
    step_y, step_x, transposed = (
        (dice.pick([1, -1]), dice.pick([1, -1]), dice.chance(0.5)) if is_varied else (1, 1, False)
    )

    def cut(raster: Array) -> Array:
        cell = height // raster.shape[0]
        part = np.atleast_3d(raster)[top // cell : (top + crop_px) // cell, left // cell : (left + crop_px) // cell]
        part = part[::step_y, ::step_x]
        return np.ascontiguousarray(part.swapaxes(0, 1) if transposed else part)

    ink = None
    if example.ink and dice.chance(INK_KNOWN_SHARE):
        # In use the ink is measured over a whole sheet, so it is never exact for one crop.
        stroke = example.ink.stroke * dice.normal(1, 0.05, 3) * dice.log_uniform(0.75, 1.35)
        ink = Ink(tuple(example.ink.paper + dice.normal(0, 0.025, 3)), tuple(stroke))
    features = network_input(cut(example.image), ink)
    features *= dice.log_uniform(0.8, 1.25) if is_varied else 1
    direction = cut(example.direction) * np.array([-1 if transposed else 1, step_x * step_y], np.int8)
    return [features, cut(example.centreline), cut(example.trust), cut(example.kind), direction, cut(example.signs)]
