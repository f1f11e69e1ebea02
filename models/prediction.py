"""What the network says about a picture, in a form that needs no torch to read."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeAlias

from models.arrays import Array
from models.ink import Ink

SHIPPED_WEIGHTS = Path(__file__).parent / "shipped" / "contours.safetensors"

# Sides of an input are multiples of this.
STRIDE_PX = 16
# Every output but the centreline has cells of this size.
DETAIL_CELL_PX = 2
# The channels of `details`.
KIND, COSINE, SINE, NUMBER, TICK = range(5)
DETAIL_CHANNELS = 5
# A direction of -1 to 1 is stored as 0 to twice this. Finer steps would only compress worse.
DIRECTION_UNIT = 24


class Prediction(NamedTuple):
    """Both are 8-bit."""

    probability: Array
    details: Array


Predictor: TypeAlias = Callable[[Array, Ink | None], Prediction]
