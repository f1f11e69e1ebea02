"""What a user can choose about an extraction. Whatever is left unset follows from the sheet."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import shapely
from pydantic import AfterValidator, BaseModel, Field, FiniteFloat, ValidationError

from core.problems import Problem
from core.relief.clues import Unit
from core.topology.errors import Rules

SHIPPED_MODEL = "shipped"

Point = tuple[FiniteFloat, FiniteFloat]


def _simple_outline(points: list[Point]) -> list[Point]:
    if points and not (len(points) > 2 and shapely.Polygon(points).is_valid):
        raise ValueError("needs three corners or more, and must not cross itself")
    return points


Outline = Annotated[list[Point], AfterValidator(_simple_outline)]
Scale = Annotated[float | None, Field(ge=0.2, le=3)]
Interval = Annotated[float | None, Field(ge=0.01, le=10_000)]


class Settings(BaseModel, frozen=True):
    model: str = SHIPPED_MODEL
    device: str = "auto"
    vectorizer: Literal["ridges", "paper"] = "ridges"
    repair: bool = True
    scale: Scale = None
    neatline: Outline = []
    ink_points: list[Point] = []
    scan_crs: str | None = None
    allow_ballpark: bool = False
    interval: Interval = None
    unit: Unit | None = None
    sheet_index: Path | None = None
    rules: Rules = Rules()

    def changed(self, **changes: Any) -> Settings:
        """A copy with the settings and rules among `changes` that are not None. Points may be typed as `X,Y X,Y`."""
        given = {name: value for name, value in changes.items() if value is not None}
        rules = self.rules.model_dump() | {name: given.pop(name) for name in Rules.model_fields if name in given}
        for name in {"neatline", "ink_points"} & given.keys():
            numbers = re.findall(r"[^\s,;()]+", given[name])
            given[name] = [numbers[index : index + 2] for index in range(0, len(numbers), 2)]
        try:
            return Settings.model_validate(self.model_dump() | given | {"rules": rules})
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] == "value_error":
                cause = str(first["ctx"]["error"])
            else:
                cause = "must be given as X,Y X,Y ..." if len(first["loc"]) > 2 else first["msg"].removeprefix("Input ")
            raise Problem(f"The {str(first['loc'][0]).replace('_', ' ')} {cause}.") from error
