"""What an operator did with a tool."""

from typing import NamedTuple

import shapely

from core.problems import Refused
from models.arrays import Array, Kind


class Gesture(NamedTuple):
    points: Array
    reach_px: float  # how near a click must come; it follows the zoom
    kind: Kind = "regular"
    value: float | None = None
    step: float | None = None

    def lasso(self) -> shapely.Polygon:
        """The area inside the points. A hand's small overshoots and loops are forgiven."""
        outline = shapely.Polygon(self.points) if len(self.points) > 2 else shapely.Polygon()
        parts = shapely.get_parts(shapely.make_valid(outline, method="structure", keep_collapsed=False))
        if not shapely.area(parts).any():
            raise Refused("Draw round an area.")
        return shapely.Polygon(max(parts, key=lambda part: part.area).exterior)
