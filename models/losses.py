"""What the network is punished for."""

import torch
from torch import Tensor
from torch.nn import functional

from models.batches import Batch
from models.examples import UNKNOWN
from models.network import Outputs

FAULT_WINDOW_PX = 8
EASY_CROP_LOSS = 0.25
KIND_WEIGHTS = (1.0, 2.0, 4.0, 2.0)
# For numbers, ticks and stops: the cost of a false one, and of a missed one.
SIGN_WEIGHTS = ((1.0, 2.0), (1.0, 11.0), (0.4, 0.4))


def contour_loss(outputs: Outputs, batch: Batch) -> Tensor:
    target, trust = batch.centreline / 255, batch.trust / 255
    per_pixel = functional.binary_cross_entropy_with_logits(outputs.centreline, target, trust, reduction="none")
    per_crop = 4 * per_pixel.mean(dim=(1, 2, 3)) + fault_loss(per_pixel, target)
    # By the logarithm, a few faults on a sparse, clean crop are not drowned by a crop that nobody could read.
    return 0.7 * torch.log1p(per_crop / EASY_CROP_LOSS).mean() + _detail_loss(outputs, batch)


def fault_loss(per_pixel: Tensor, target: Tensor) -> Tensor:
    """Charge each small window for its worst pixel on a line, and for its worst pixel off one.

    One missing pixel breaks a line and one stray pixel welds two, so an operator's work follows the
    worst pixel, not the mean.
    """
    gaps = functional.max_pool2d(per_pixel * (target > 0.85), FAULT_WINDOW_PX)
    bridges = functional.max_pool2d(per_pixel * (target == 0), FAULT_WINDOW_PX)
    return (0.5 * gaps + 0.4 * bridges).mean(dim=(1, 2, 3))


def _detail_loss(outputs: Outputs, batch: Batch) -> Tensor:
    kinds, kind_weights = batch.kind[:, 0].long(), torch.tensor(KIND_WEIGHTS, device=batch.kind.device)
    kind = functional.cross_entropy(outputs.kind, kinds, kind_weights, ignore_index=UNKNOWN, reduction="none").mean()
    direction = batch.direction / 127
    bearing = ((outputs.direction - direction).square() * direction.square().sum(1, keepdim=True)).mean()
    is_sign = (batch.signs == 1).float()
    where_absent, where_present = torch.tensor(SIGN_WEIGHTS, device=is_sign.device).T[..., None, None]
    weights = (batch.signs != UNKNOWN) * torch.where(batch.signs == 1, where_present, where_absent)
    signs = functional.binary_cross_entropy_with_logits(outputs.signs, is_sign, weights)
    return 1.1 * kind + 0.4 * bearing + 3 * signs
