"""The papers' training recipes. A fixed number of steps stands in for an epoch."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import cv2
import torch
from torch import Tensor
from torch.optim.lr_scheduler import ReduceLROnPlateau

from models.batches import Batch, make_batch
from models.device import fast_precision
from models.examples import Example
from models.methods import Method
from models.papers.losses import balanced_cross_entropy, boundary_aware_loss, dice_loss
from models.papers.unets import PaperUNet
from models.synthetic.chance import Dice
from models.weights import place

VALIDATION_SHARE = 0.3
MOST_VALIDATION_BATCHES = 3
STEPS_PER_EPOCH = 25
PLATEAU_EPOCHS, STOPPING_EPOCHS = 10, 25
SECOND_PHASE_FROM = 0.5


class PaperLearner:
    def __init__(self, method: Method, examples: Sequence[Example], device: torch.device) -> None:
        self.method, self.device, self.dice = method, device, Dice(0)
        self.network = place(PaperUNet(method), device)
        self.is_attention = method.name == "attention-paper"
        self.batch_size = 10 if self.is_attention else 4
        rate, least_rate, decay = (1e-3, 1e-6, 0) if self.is_attention else (1e-4, 1e-5, 2e-4)
        self.optimizer = torch.optim.Adam(self.network.parameters(), rate, weight_decay=decay)
        self.plateau = ReduceLROnPlateau(self.optimizer, factor=0.1, patience=PLATEAU_EPOCHS, min_lr=least_rate)

        shuffled = [examples[index] for index in self.dice.permutation(len(examples)).tolist()]
        held = int(VALIDATION_SHARE * len(examples))
        self.training, self.validation = shuffled[held:], shuffled[:held] or shuffled
        self.steps, self.best_epoch, self.best_loss, self.best_network = 0, 0, float("inf"), self.network

    @property
    def has_converged(self) -> bool:
        return self.is_attention and self.steps // STEPS_PER_EPOCH - self.best_epoch >= STOPPING_EPOCHS

    def learn(self, progress: float) -> float:
        chosen = [self.dice.pick(self.training) for _ in range(self.batch_size)]
        if self.method.augment and not self.is_attention:
            chosen = [_warped(self.dice, example) for example in chosen]
        batch = make_batch(self.dice, chosen, self.device, self.method.chip_px, self.method.augment)
        loss = self._loss(batch, self.method.alpha * (progress >= SECOND_PHASE_FROM))
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        self.steps += 1
        if self.steps % STEPS_PER_EPOCH == 0:
            self._validate()
        return loss.item()

    def result(self) -> PaperUNet:
        return self.best_network if self.has_converged else self.network

    def _loss(self, batch: Batch, alpha: float) -> Tensor:
        with fast_precision(self.device):
            logits = self.network(batch.features)
        mask, trust = (batch.centreline > 127).float(), batch.trust / 255
        if self.is_attention:
            return dice_loss(logits, mask, trust)
        loss = balanced_cross_entropy(logits, mask, trust).mean()
        return loss + alpha * boundary_aware_loss(logits, mask, trust) if alpha else loss

    @torch.no_grad()
    def _validate(self) -> None:
        self.network.eval()
        starts = range(0, len(self.validation), self.batch_size)[:MOST_VALIDATION_BATCHES]
        parts = [self.validation[start : start + self.batch_size] for start in starts]
        batches = (make_batch(self.dice, part, self.device, self.method.chip_px, False) for part in parts)
        loss = sum(self._loss(batch, alpha=0).item() for batch in batches)
        self.network.train()
        self.plateau.step(loss)
        if loss < self.best_loss:
            self.best_epoch, self.best_loss = self.steps // STEPS_PER_EPOCH, loss
            self.best_network = deepcopy(self.network)


def _warped(dice: Dice, example: Example) -> Example:
    """Turned, scaled and sheared. What comes in from beyond the chip is not trusted."""
    size = example.trust.shape[::-1]
    placement = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), dice.uniform(-180, 180), dice.log_uniform(0.9, 1.2))
    placement[0] += dice.uniform(-0.1, 0.1) * (placement[1] - (0, 0, size[1] / 2))
    return replace(
        example,
        image=cv2.warpAffine(example.image, placement, size, borderMode=cv2.BORDER_REFLECT),
        centreline=cv2.warpAffine(example.centreline, placement, size),
        trust=cv2.warpAffine(example.trust, placement, size),
    )
