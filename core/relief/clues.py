"""What a sheet says about its heights, in scan pixels."""

from typing import Literal

from pydantic import BaseModel

type Unit = Literal["m", "ft"]
METRES_PER_UNIT = {"m": 1.0, "ft": 0.3048}

type Pair = tuple[float, float]


class PrintedNumber(BaseModel):
    centre: Pair
    heading: Pair
    length_px: float
    height_px: float
    readings: dict[float, float]  # how likely it is to show each value


class Zone(BaseModel):
    """One sheet of a mosaic."""

    outline: list[Pair]
    interval: float | None = None
    unit: Unit | None = None


class Clues(BaseModel):
    numbers: list[PrintedNumber] = []
    ticks: list[tuple[Pair, Pair]] = []  # each a foot and a downhill direction
    zones: list[Zone] = []
