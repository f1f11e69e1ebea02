"""Where a sheet's lines lie, and how big things are on it."""

import json
from functools import cached_property

import numpy as np
import shapely
from pydantic import BaseModel

from core.scans.georeference import Georeference
from core.scans.placing import corners_of
from core.topology.errors import Rules, Yardstick
from core.topology.graph import ContourGraph
from models.arrays import Array


class Frame(BaseModel, frozen=True):
    georeference: Georeference
    neatline: list[tuple[float, float]]  # in pixels
    stroke_px: float

    @classmethod
    def of(cls, georeference: Georeference, edge: shapely.Polygon, stroke_px: float) -> Frame:
        return cls(georeference=georeference, neatline=list(edge.exterior.coords), stroke_px=stroke_px)

    @cached_property
    def edge(self) -> shapely.Polygon:
        return shapely.Polygon(self.neatline)

    @cached_property
    def is_scale_known(self) -> bool:
        return self.georeference.ground_matrix(self._middle_px) is not None

    @property
    def pixel_m(self) -> float:
        return float(np.sqrt(abs(np.linalg.det(self.georeference.to_metres(self._middle_px, self.stroke_px)))))

    @property
    def footprint(self) -> str | None:
        """The corners as JSON longitudes and latitudes, clockwise."""
        corners = self.georeference.to_degrees(corners_of(self.edge))
        if corners is None:
            return None
        return json.dumps(shapely.orient_polygons(shapely.Polygon(corners), exterior_cw=True).exterior.coords[:])

    def yardstick(self, rules: Rules, truth: ContourGraph | None = None) -> Yardstick:
        truth_ends = truth.positions(truth.free_ends()) if truth else None
        return Yardstick(rules, self.georeference.to_metres(self._middle_px, self.stroke_px), self.edge, truth_ends)

    @property
    def _middle_px(self) -> Array:
        return np.asarray(np.mean(self.neatline, axis=0))
