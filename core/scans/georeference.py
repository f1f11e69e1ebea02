"""Between scan pixels and map coordinates."""

import numpy as np
from pydantic import BaseModel
from pyproj import CRS, Transformer
from rasterio import Affine

from core.scans.crs import crs_named
from models.arrays import Array

# Where the scale is unknown, a contour's stroke counts as this wide.
ASSUMED_STROKE_M = 1.5
# A projection that stretches less than this is taken at its word, as surveyors take it.
NEGLIGIBLE_STRETCH = 0.01


class Georeference(BaseModel, frozen=True):
    """By default x = column and y = -row, which lies over the picture in QGIS."""

    coefficients: tuple[float, float, float, float, float, float] = (1, 0, 0, 0, -1, 0)
    crs_wkt: str | None = None

    @classmethod
    def of(cls, transform: Affine, crs_wkt: str | None) -> Georeference:
        return cls(coefficients=tuple(transform)[:6], crs_wkt=crs_wkt)

    @property
    def transform(self) -> Affine:
        return Affine(*self.coefficients)

    def in_crs(self, name: str | None) -> Georeference:
        """The same coordinates, taken to be in the system named. With no name, it keeps its own."""
        return Georeference.of(self.transform, crs_named(name).to_wkt()) if name else self

    def for_grid(self, cells_to_pixels: Affine) -> Georeference:
        return Georeference.of(self.transform @ cells_to_pixels, self.crs_wkt)

    def to_map(self, pixels: Array) -> Array:
        matrix = np.reshape(self.coefficients, (2, 3))
        return pixels @ matrix[:, :2].T + matrix[:, 2]

    def to_pixels(self, coordinates: Array) -> Array:
        matrix = np.reshape(self.coefficients, (2, 3))
        return (coordinates - matrix[:, 2]) @ np.linalg.inv(matrix[:, :2]).T

    def to_degrees(self, pixels: Array) -> Array | None:
        """Longitude and latitude on the CRS's own datum, or None if it is not tied to the Earth."""
        crs = CRS(self.crs_wkt).to_2d() if self.crs_wkt else None
        if crs is None or crs.geodetic_crs is None:
            return None
        geographic = {"proj": "longlat", "a": crs.ellipsoid.semi_major_metre, "b": crs.ellipsoid.semi_minor_metre}  # type: ignore[union-attr]
        transformer = Transformer.from_crs(crs, geographic, always_xy=True)
        degrees = np.column_stack(transformer.transform(*self.to_map(pixels).T))
        return degrees if np.isfinite(degrees).all() else None

    def ground_matrix(self, around_px: Array) -> Array | None:
        """The matrix that turns steps in pixels into ground metres, or None without a CRS."""
        if self.crs_wkt is None:
            return None
        crs = CRS(self.crs_wkt)
        nominal = np.reshape(self.coefficients, (2, 3))[:, :2] * crs.axis_info[0].unit_conversion_factor
        degrees, geod = self.to_degrees(around_px + np.array([[0, 0], [1, 0], [0, 1]])), crs.get_geod()
        if degrees is None or geod is None:
            return None if crs.is_geographic else nominal
        azimuth_deg, _, length_m = geod.inv(*degrees[[0, 0]].T, *degrees[1:].T)
        if not crs.is_geographic and np.allclose(length_m, np.hypot(*nominal), rtol=NEGLIGIBLE_STRETCH, atol=0):
            return nominal
        return np.stack([np.sin(np.radians(azimuth_deg)), np.cos(np.radians(azimuth_deg))]) * length_m

    def to_metres(self, around_px: Array, stroke_px: float) -> Array:
        """Like `ground_matrix`, but an unknown scale is guessed from the stroke."""
        known = self.ground_matrix(around_px)
        return np.eye(2) * ASSUMED_STROKE_M / stroke_px if known is None else known
