"""Train the shipped weights on synthetic maps: `python -m models.pretrain --help`."""

import time
from pathlib import Path
from typing import Annotated

import torch
import typer

from models.batches import cut_batch
from models.device import pick_device
from models.network import ContourNet
from models.pool import SyntheticPool
from models.synthetic.chance import Dice
from models.synthetic.sheet import Materials
from models.training import Trainer
from models.weights import compact_bytes, network_from, place

CHECKPOINT_STEPS = 250


def pretrain(
    out: Annotated[Path, typer.Option(help="The weights. A run resumes from OUT's .checkpoint file.")],
    minutes: Annotated[float, typer.Option(help="The length of the whole run.")],
    terrain: Annotated[Path | None, typer.Option(help="A folder of GeoTIFF elevation models.")] = None,
    fonts: Annotated[list[Path] | None, typer.Option(help="A folder of fonts; repeatable.")] = None,
    start_from: Annotated[Path | None, typer.Option(help="Weights to train further.")] = None,
    rate: float = 1.1e-3,
    batch_size: int = 4,
    uses_per_sheet: int = 10,
    pool_sheets: Annotated[int, typer.Option(help="Each takes about 1 MB of the device's memory.")] = 2500,
    workers: Annotated[int, typer.Option(help="Processes that draw the sheets.")] = 0,
    seed: int = 0,
    device: str = "auto",
) -> None:
    torch.manual_seed(seed)
    torch.backends.cudnn.benchmark = True
    chosen, network = pick_device(device), ContourNet()
    if start_from:
        network.load_state_dict(network_from(start_from.read_bytes()).state_dict())
    trainer = Trainer(place(network, chosen), rate, averaged_steps=200, is_compiled=chosen.type == "cuda")
    stateful: list[torch.nn.Module | torch.optim.Optimizer] = [trainer.network, trainer.average, *trainer.optimizers]
    checkpoint, progress = out.with_suffix(".checkpoint"), 0.0
    out.parent.mkdir(parents=True, exist_ok=True)
    if checkpoint.exists():
        trainer.steps, progress, states = torch.load(checkpoint, chosen, weights_only=True)
        for part, state in zip(stateful, states, strict=True):
            part.load_state_dict(state)

    dice, materials = Dice(seed + trainer.steps), Materials.from_folders(terrain, fonts)
    pool = SyntheticPool(dice, materials, chosen, uses_per_sheet, pool_sheets, workers)
    losses, started = [], time.monotonic() - progress * minutes * 60
    while progress < 1:
        losses.append(trainer.step(cut_batch(dice, pool.take(batch_size)), progress))
        progress = (time.monotonic() - started) / (minutes * 60)
        if len(losses) == CHECKPOINT_STEPS or progress >= 1:
            torch.save((trainer.steps, progress, [part.state_dict() for part in stateful]), checkpoint)
            out.write_bytes(compact_bytes(trainer.average.module))
            loss = torch.stack(losses).mean()
            print(
                f"step {trainer.steps}, sheet {pool.drawn}, {progress * minutes:.1f} min: loss {loss:.4f}", flush=True
            )
            losses.clear()


if __name__ == "__main__":
    typer.run(pretrain)
