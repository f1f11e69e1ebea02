"""The ways to train a model. Choosing one needs no torch."""

from dataclasses import dataclass
from typing import Literal

from models.examples import CENTRELINE_PX, CHIP_PX

type MethodName = Literal["ours", "contour-paper", "attention-paper"]


@dataclass(frozen=True)
class Method:
    name: MethodName = "ours"
    width: int | None = None  # channels of a paper's first block; by default its own
    augment: bool = True
    # The contour paper's: the weight of BALoss in the second half of the run.
    alpha: float = 100
    # The attention paper's. Its depth counts the blocks on the way down and up together.
    depth: int = 8
    dropout: bool = True
    gates: bool = True
    aspp: bool = True

    @property
    def chip_px(self) -> int:
        return {"ours": CHIP_PX, "contour-paper": 500, "attention-paper": 256}[self.name]

    @property
    def line_px(self) -> float:
        return CENTRELINE_PX if self.name == "ours" else 3
