"""Training on labelled examples within a time budget, by our method or a paper's."""

import time
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
import torch

from models.batches import Batch, cut_batch, make_batch
from models.device import pick_device
from models.examples import Example
from models.methods import Method
from models.network import ContourNet
from models.papers.training import PaperLearner
from models.pool import SyntheticPool
from models.synthetic.chance import Dice
from models.synthetic.sheet import Materials
from models.training import Trainer
from models.weights import network_bytes, network_from, place

FINE_RATE, FRESH_RATE = 2e-4, 2e-3
# Half of each batch is generated maps, which keep the network from forgetting other series.
BATCH_SIZES = {"cuda": 16, "mps": 8, "cpu": 4}
# A fix vouches for a thin strip only, which would be lost among whole generated maps.
WANTED_TRUST, MOST_BOOST = 0.4, 6


class Learner(Protocol):
    @property
    def has_converged(self) -> bool: ...
    def learn(self, progress: float) -> float: ...
    def result(self) -> torch.nn.Module: ...


class FineTuner:
    has_converged = False

    def __init__(self, parent: ContourNet | None, examples: Sequence[Example], device: torch.device) -> None:
        self.examples, self.device, self.dice = examples, device, Dice(0)
        self.trainer = Trainer(place(parent or ContourNet(), device), FINE_RATE if parent else FRESH_RATE, 20)
        self.pool = SyntheticPool(self.dice, Materials(), device, uses_per_sheet=6, capacity=500) if parent else None
        self.batch_size = BATCH_SIZES[device.type]
        worth = np.sqrt([example.trust.mean() for example in examples])
        self.chances = worth / worth.sum()

    def learn(self, progress: float) -> float:
        size = self.batch_size // 2 if self.pool else self.batch_size
        chosen = self.dice.choice(len(self.examples), size, p=self.chances).tolist()
        batch = make_batch(self.dice, [self.examples[index] for index in chosen], self.device)
        if self.pool:
            batch = Batch(*map(torch.cat, zip(batch, cut_batch(self.dice, self.pool.take(size)), strict=True)))
        boost = (255 * WANTED_TRUST / batch.trust.float().mean((1, 2, 3), keepdim=True)).clamp(1, MOST_BOOST)
        try:
            return self.trainer.step(batch._replace(trust=batch.trust * boost), progress).item()
        except torch.OutOfMemoryError:
            if self.batch_size <= 2:
                raise
            self.batch_size //= 2
        return self.learn(progress)

    def result(self) -> ContourNet:
        return self.trainer.network


def fit(
    method: Method,
    parent: bytes | None,
    examples: Sequence[Example],
    seconds: float,
    device_name: str,
    report: Callable[[float, float], None],
) -> bytes:
    """Return the model file. `report` is told the share of the time that has gone, and the loss.

    Ours goes on from `parent`, if there is one. The papers' networks start afresh, as in the papers.
    """
    torch.manual_seed(0)
    device = pick_device(device_name)
    learner: Learner
    if method.name == "ours":
        network = network_from(parent) if parent else None
        if not isinstance(network, ContourNet | None):
            raise ValueError("A model of a paper's method cannot be trained further: start from another.")
        learner = FineTuner(network, examples, device)
    else:
        learner = PaperLearner(method, examples, device)
    started, share = time.monotonic(), 0.0
    while share < 1 and not learner.has_converged:
        loss = learner.learn(share)
        report(share := min((time.monotonic() - started) / seconds, 1), loss)
    return network_bytes(learner.result())
