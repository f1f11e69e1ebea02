"""The training step, shared by pretraining and fine-tuning."""

import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from models.batches import Batch
from models.device import fast_precision
from models.losses import contour_loss
from models.muon import Muon
from models.network import ContourNet

WARM_UP_STEPS = 50
# The last part of a run, over which the learning rate falls to nothing.
COOLING_SHARE = 0.55
# Of the loss, what the first stage's own answer is charged.
DRAFT_SHARE = 0.35


class Trainer:
    """Muon for the inner convolutions and AdamW for the rest, with a running average of the weights."""

    def __init__(self, network: ContourNet, peak_rate: float, averaged_steps: int, is_compiled: bool = False) -> None:
        """Compiling takes a minute and needs a C compiler, so it pays only in long runs."""
        self.loss_of = torch.compile(_loss_of) if is_compiled else _loss_of
        self.network, self.peak_rate, self.steps = network, peak_rate, 0
        outer = [p for stage in (network.first, network.second) for p in (stage.head.weight, next(stage.parameters()))]
        kernels = [p for p in network.parameters() if p.ndim == 4 and all(p is not o for o in outer)]
        self.optimizers: list[torch.optim.Optimizer] = [
            Muon(kernels, weight_decay=0.03),
            torch.optim.AdamW(outer + [p for p in network.parameters() if p.ndim == 1], weight_decay=0),
        ]
        self.average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(1 - 1 / averaged_steps))

    def step(self, batch: Batch, progress: float) -> Tensor:
        """Learn from one batch, `progress` of the way through the run, and return its loss."""
        self.steps += 1
        rate = self.peak_rate * min(1, self.steps / WARM_UP_STEPS, max(1 - progress, 0) / COOLING_SHARE)
        with fast_precision(batch.features.device):
            loss = self.loss_of(self.network, batch)
        self.network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1)
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()
        self.average.update_parameters(self.network)
        return loss.detach()


def _loss_of(network: ContourNet, batch: Batch) -> Tensor:
    draft, answer = (contour_loss(outputs, batch) for outputs in network(batch.features))
    return answer.lerp(draft, DRAFT_SHARE)
