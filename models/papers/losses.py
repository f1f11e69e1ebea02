"""The papers' losses. Each takes logits, a mask of 0 and 1, and the trust in each pixel."""

import numpy as np
import torch
from scipy.ndimage import distance_transform_cdt, label, maximum_position
from skimage.segmentation import watershed
from torch import Tensor
from torch.nn import functional

from models.arrays import Array


def balanced_cross_entropy(logits: Tensor, mask: Tensor, trust: Tensor) -> Tensor:
    """For each pixel. Lines are rare, so each class is weighted by the other's share."""
    line_share = (mask * trust).sum() / trust.sum().clamp(min=1)
    weights = trust * torch.where(mask > 0, 1 - line_share, line_share)
    return functional.binary_cross_entropy_with_logits(logits, mask, weights, reduction="none")


def dice_loss(logits: Tensor, mask: Tensor, trust: Tensor) -> Tensor:
    probability = logits.sigmoid() * trust
    return 1 - (2 * (probability * mask).sum() + 1) / (probability.sum() + (mask * trust).sum() + 1)


def boundary_aware_loss(logits: Tensor, mask: Tensor, trust: Tensor) -> Tensor:
    """BALoss: the cross-entropy again, on the pixels that keep the truth's regions apart."""
    pairs = zip(logits.detach().cpu().numpy()[:, 0], mask.cpu().numpy()[:, 0], strict=True)
    is_barrier = torch.from_numpy(np.stack([barriers(*pair) for pair in pairs]))[:, None].to(logits.device)
    return (balanced_cross_entropy(logits, mask, trust) * is_barrier).mean()


def barriers(prediction: Array, mask: Array) -> Array:
    """Seed each region between the true lines, flood the prediction from the seeds, and see where floods meet."""
    regions, count = label(mask == 0)
    if count < 2:
        return np.zeros(mask.shape, bool)
    seeds, numbers = np.zeros(mask.shape, np.int32), np.arange(1, count + 1)
    seeds[tuple(np.transpose(maximum_position(distance_transform_cdt(mask == 0), regions, numbers)))] = numbers
    flooded = watershed(prediction, seeds)
    # Of two neighbours in different floods, the higher is on the ridge.
    is_barrier = np.zeros(mask.shape, bool)
    for floods, heights, found in ((flooded, prediction, is_barrier), (flooded.T, prediction.T, is_barrier.T)):
        differs, rises = floods[1:] != floods[:-1], heights[1:] > heights[:-1]
        found[1:] |= differs & rises
        found[:-1] |= differs & ~rises
    return is_barrier
