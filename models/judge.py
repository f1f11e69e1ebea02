"""Panels of small perceptrons that weigh repairs. They run on numpy, since the editor has no torch."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.special import expit

from models.arrays import Array

SHIPPED_JUDGES = Path(__file__).parent / "shipped" / "repair.safetensors"
LAYERS = 3


@dataclass(frozen=True)
class Judge:
    tensors: dict[str, Array]

    @property
    def automatic_from(self) -> float:
        """The confidence from which its fixes may be applied unseen."""
        return float(self.tensors["automatic_from"][0])

    def acting_from(self, confidence: float) -> Self:
        return type(self)(self.tensors | {"automatic_from": np.array([confidence], np.float32)})

    def logits(self, features: Array) -> Array:
        # Beyond what it was trained on, a perceptron would only grow more sure.
        values: Array = np.clip(features, self.tensors["lowest"], self.tensors["highest"]).astype(np.float32)
        values = ((values - self.tensors["mean"]) / self.tensors["spread"]).reshape(-1, features.shape[-1])
        for layer in range(LAYERS):
            values = np.maximum(values, 0) if layer else values
            values = values @ self.tensors[f"weight{layer}"] + self.tensors[f"bias{layer}"]
        # The mean of the members' chances, so that one that doubts holds the others back.
        for_, against = (expit(sign * values.astype(float).clip(-30, 30)).mean(axis=0) for sign in (1, -1))
        return np.asarray(np.log(for_ / against).reshape(features.shape[:-1]), np.float32)

    def confidence(self, features: Array) -> Array:
        return np.asarray(expit(self.logits(features)))


@cache
def load_judges(path: Path = SHIPPED_JUDGES) -> dict[str, Judge]:
    judges: dict[str, Judge] = {}
    for key, tensor in load_file(path).items():
        judge, name = key.split(".")
        judges.setdefault(judge, Judge({})).tensors[name] = tensor
    return judges


def save_judges(judges: dict[str, Judge], path: Path) -> None:
    save_file({f"{judge}.{name}": t for judge in judges for name, t in judges[judge].tensors.items()}, path)
