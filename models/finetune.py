"""Adapting a trained network to a few labelled examples, within a time budget."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from models.batches import SyntheticPool, make_batch
from models.device import pick_device
from models.examples import Example
from models.synthetic.chance import Dice
from models.synthetic.sheet import Materials
from models.training import Trainer
from models.weights import load_network, save_network

LABELLED_PER_BATCH = 2
# Generated maps in every batch keep the network from forgetting other series.
SYNTHETIC_PER_BATCH = 2


def finetune(
    parent: Path,
    examples: Sequence[Example],
    seconds: float,
    device_name: str,
    out: Path,
    report: Callable[[float], None],
) -> None:
    device, dice = pick_device(device_name), Dice(0)
    trainer = Trainer(load_network(parent, device), peak_rate=2e-4, averaged_steps=20)
    pool = SyntheticPool(dice, Materials(), uses_per_sheet=4, capacity=500)
    worth = np.sqrt([example.trust.mean() for example in examples])
    started = time.monotonic()
    while (share := (time.monotonic() - started) / seconds) < 1:
        report(share)
        chosen = [examples[index] for index in dice.choice(len(examples), LABELLED_PER_BATCH, p=worth / worth.sum())]
        trainer.step(make_batch(dice, chosen + [pool.take() for _ in range(SYNTHETIC_PER_BATCH)], device), share)
    save_network(trainer.network, out)
