"""The Muon optimizer for convolution kernels.

Torch's own takes matrices only and works in bfloat16, which most CPUs emulate: there it doubled the time of a step.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
# A quintic which, applied five times, takes every singular value close to 1.
QUINTIC = (3.4445, -4.7750, 2.0315)


class Muon(torch.optim.Optimizer):
    """Steps along the nearest orthogonal matrix to the momentum, scaled to be as long as a step of AdamW."""

    def __init__(self, kernels: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(kernels, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        # Kernels of one shape go together, or a GPU would wait for the calls.
        for shape in dict.fromkeys(kernel.shape for kernel in group["params"]):
            kernels = [kernel for kernel in group["params"] if kernel.shape == shape]
            gradients = torch.stack([kernel.grad for kernel in kernels])
            momenta = self.state[kernels[0]].setdefault("momenta", torch.zeros_like(gradients))
            momenta.lerp_(gradients, 1 - MOMENTUM)
            directions = _orthogonalised(gradients.lerp(momenta, MOMENTUM).flatten(2))
            steps = directions.unflatten(2, shape[1:]) * (group["lr"] * 0.2 * max(directions.shape[1:]) ** 0.5)
            for kernel, step in zip(kernels, steps, strict=True):
                kernel.mul_(1 - group["lr"] * group["weight_decay"]).sub_(step)


def _orthogonalised(matrices: Tensor) -> Tensor:
    linear, cubic, quintic = QUINTIC
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(5):
        grams = matrices.bmm(matrices.mT)
        matrices = matrices.baddbmm(grams.baddbmm(grams, grams, beta=cubic, alpha=quintic), matrices, beta=linear)
    return matrices
