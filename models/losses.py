"""What the network is punished for."""

import torch
from torch import Tensor
from torch.nn import functional

from models.batches import Batch
from models.examples import UNKNOWN
from models.network import Outputs

FAULT_WINDOW_PX = 8


def contour_loss(outputs: Outputs, batch: Batch) -> Tensor:
    target, trust = batch.centreline / 255, batch.trust / 255
    per_pixel = functional.binary_cross_entropy_with_logits(outputs.centreline, target, trust, reduction="none")
    return 4 * per_pixel.mean() + fault_loss(per_pixel, target) + _detail_loss(outputs, batch)


def fault_loss(per_pixel: Tensor, target: Tensor) -> Tensor:
    """Charge each small window for its worst pixel on a line, and for its worst pixel off one.

    One missing pixel breaks a line and one stray pixel welds two, so an operator's work follows the
    worst pixel, not the mean.
    """
    gaps = functional.max_pool2d(per_pixel * (target > 0.85), FAULT_WINDOW_PX)
    bridges = functional.max_pool2d(per_pixel * (target == 0), FAULT_WINDOW_PX)
    return 0.5 * gaps.mean() + 0.4 * bridges.mean()


def _detail_loss(outputs: Outputs, batch: Batch) -> Tensor:
    on_line = batch.kind[:, 0] != UNKNOWN
    kind = (
        functional.cross_entropy(
            outputs.kind.permute(0, 2, 3, 1)[on_line],
            batch.kind[:, 0][on_line].long(),
            weight=torch.tensor([1.0, 2.0, 4.0, 2.0], device=on_line.device),
            reduction="sum",
        )
        / on_line.numel()
    )
    direction = batch.direction / 127
    bearing = ((outputs.direction - direction).square() * direction.square().sum(1, keepdim=True)).mean()
    is_sign = (batch.signs == 1).float()
    rarity = torch.tensor([1.0, 10.0], device=is_sign.device)[:, None, None]
    signs = functional.binary_cross_entropy_with_logits(
        outputs.signs, is_sign, (batch.signs != UNKNOWN) * (1 + rarity * is_sign)
    )
    return 1.1 * kind + 0.4 * bearing + 2 * signs
