"""Generated examples for training. Drawing one costs more than learning from it, so each is used many times."""

from itertools import count

import cv2
import torch
from torch.utils.data import DataLoader, Dataset

from models.batches import Chips, chip_of
from models.examples import CHIP_PX, example_from_sheet
from models.synthetic.chance import Dice
from models.synthetic.sheet import Materials, draw_sheet

# A young pool is refreshed faster, or its first sheets would be learnt by heart.
SHEETS_PER_FURTHER_USE = 40


class GeneratedChips(Dataset[Chips]):
    def __init__(self, materials: Materials) -> None:
        self.materials = materials

    def __getitem__(self, seed: int) -> Chips:
        return chip_of(Dice(seed), example_from_sheet(draw_sheet(seed, (CHIP_PX, CHIP_PX), self.materials)))


class SyntheticPool:
    """The latest sheets, kept on the device at about 1 MB each. `workers` processes draw them, or else this one."""

    def __init__(
        self,
        dice: Dice,
        materials: Materials,
        device: torch.device,
        uses_per_sheet: int,
        capacity: int,
        workers: int = 0,
    ) -> None:
        self.dice, self.uses_per_sheet, self.capacity = dice, uses_per_sheet, capacity
        # Far above the seeds of tests and benchmarks.
        seeds, source = count(int(dice.integers(1 << 32, 1 << 62))), GeneratedChips(materials)
        self.deliveries = iter(
            DataLoader(
                source,
                batch_size=max(workers, 1),
                sampler=seeds,
                num_workers=workers,
                # A forked worker hangs on OpenCV's threads, which do not come along.
                multiprocessing_context="spawn" if workers else None,
                worker_init_fn=_use_one_thread,
                pin_memory=device.type == "cuda",
            )
        )
        self.stock = Chips(*(part.new_empty((capacity, *part.shape), device=device) for part in source[0]))
        self.drawn, self.wanted = 0, 0.0

    def take(self, size: int) -> Chips:
        self.wanted += size / min(self.uses_per_sheet, 1 + self.drawn // SHEETS_PER_FURTHER_USE)
        while self.drawn < self.wanted:
            self._add(next(self.deliveries))
        chosen = torch.from_numpy(self.dice.integers(min(self.drawn, self.capacity), size=size))
        chosen = chosen.to(self.stock.image.device, non_blocking=True)
        return Chips(*(part.index_select(0, chosen) for part in self.stock))

    def _add(self, delivery: Chips) -> None:
        places = torch.arange(self.drawn, self.drawn + len(delivery.image), device=self.stock.image.device)
        for part, fresh in zip(self.stock, delivery, strict=True):
            part[places % self.capacity] = fresh.to(part.device, non_blocking=True)
        self.drawn += len(places)


def _use_one_thread(_worker: int) -> None:
    cv2.setNumThreads(1)
