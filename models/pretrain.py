"""Train the shipped weights on synthetic maps: `python -m models.pretrain --help`."""

import time
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import torch
import typer

from models.batches import SyntheticPool, make_batch
from models.device import pick_device
from models.network import ContourNet
from models.synthetic.chance import Dice
from models.synthetic.sheet import Materials
from models.training import Trainer
from models.weights import network_bytes, network_from, place

BATCH_SIZE = 4
CHECKPOINT_STEPS = 250
FIRST_RATE, FURTHER_RATE = 1.1e-3, 5e-4


def pretrain(
    out: Annotated[Path, typer.Option(help="The weights. A run resumes from OUT's .checkpoint file.")],
    steps: int = 36_000,
    terrain: Annotated[Path | None, typer.Option(help="A folder of GeoTIFF elevation models.")] = None,
    fonts: Annotated[list[Path] | None, typer.Option(help="A folder of fonts; repeatable.")] = None,
    start_from: Annotated[Path | None, typer.Option(help="Weights to train further, at a lower rate.")] = None,
    seed: int = 0,
    threads: int = 1,
    device: str = "auto",
) -> None:
    torch.manual_seed(seed)
    torch.set_num_threads(threads)
    cv2.setNumThreads(threads)
    chosen = pick_device(device)
    network = ContourNet()
    if start_from:
        network.load_state_dict(network_from(start_from.read_bytes()).state_dict())
    trainer = Trainer(place(network, chosen), FURTHER_RATE if start_from else FIRST_RATE, averaged_steps=200)
    stateful: list[torch.nn.Module | torch.optim.Optimizer] = [trainer.network, trainer.average, *trainer.optimizers]
    checkpoint = out.with_suffix(".checkpoint")
    out.parent.mkdir(parents=True, exist_ok=True)
    if checkpoint.exists():
        trainer.steps, states = torch.load(checkpoint, chosen, weights_only=True)
        for part, state in zip(stateful, states, strict=True):
            part.load_state_dict(state)

    dice = Dice(seed + trainer.steps)
    materials = Materials.from_folders(terrain, fonts)
    pool, losses, started = SyntheticPool(dice, materials), [], time.monotonic()
    while trainer.steps < steps:
        batch = make_batch(dice, [pool.take() for _ in range(BATCH_SIZE)], chosen)
        losses.append(trainer.step(batch, trainer.steps / steps))
        if trainer.steps % CHECKPOINT_STEPS == 0 or trainer.steps == steps:
            torch.save((trainer.steps, [part.state_dict() for part in stateful]), checkpoint)
            out.write_bytes(network_bytes(trainer.average.module))
            minutes, loss = (time.monotonic() - started) / 60, np.mean(losses[-CHECKPOINT_STEPS:])
            print(f"step {trainer.steps}: loss {loss:.4f} after {minutes:.1f} min", flush=True)


if __name__ == "__main__":
    typer.run(pretrain)
