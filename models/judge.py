"""Small perceptrons that weigh repairs. They run on numpy, since the editor has no torch."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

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

    def acting_from(self, confidence: float) -> "Judge":
        return Judge(self.tensors | {"automatic_from": np.array([confidence], np.float32)})

    def logits(self, features: Array) -> Array:
        # Beyond what it was trained on, a perceptron would only grow more sure.
        values: Array = np.clip(features, self.tensors["lowest"], self.tensors["highest"]).astype(np.float32)
        values = (values - self.tensors["mean"]) / self.tensors["spread"]
        for layer in range(LAYERS):
            values = np.maximum(values, 0) if layer else values
            values = values @ self.tensors[f"weight{layer}"].T + self.tensors[f"bias{layer}"]
        return values[..., 0]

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
