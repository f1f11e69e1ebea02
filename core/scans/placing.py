"""A georeference from control points, as typed by a user."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from pydantic import BaseModel, FiniteFloat
from pyproj import CRS
from rasterio import Affine

from core.problems import Problem
from core.scans.crs import converted, crs_named
from core.scans.georeference import Georeference
from models.arrays import Array, cross

CORNER_NAMES = ("Top left", "Top right", "Bottom right", "Bottom left")
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_ANGLE = re.compile(
    rf"([-+NSEW]?)\s*{_NUMBER}(?:[°ºD:\s]+{_NUMBER}(?:['′’M:\s]+{_NUMBER})?)?[°º'′’\"″”\s]*([NSEW]?)", re.IGNORECASE
)


class ControlPoint(BaseModel):
    column: FiniteFloat
    row: FiniteFloat
    x: str  # longitude or easting
    y: str


class Placing(BaseModel):
    """What the user typed, kept so that it can be changed later."""

    crs: str
    in_degrees: bool  # on the CRS's own datum, as a sheet's margin gives them
    points: list[ControlPoint]


class Fit(NamedTuple):
    georeference: Georeference
    residuals_px: Array


def corners_of(edge: shapely.Polygon) -> Array:
    """In the order of CORNER_NAMES."""
    outline = shapely.get_coordinates(edge)
    return outline[(outline @ np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]])).argmax(axis=0)]


def place(placing: Placing) -> Fit:
    crs = crs_named(placing.crs)
    if placing.in_degrees or crs.is_geographic:
        degrees = [(degrees_from(point.x, "EW"), degrees_from(point.y, "NS")) for point in placing.points]
        if crs.geodetic_crs is None:
            raise Problem(f"{crs.name} is not tied to the Earth, so it has no degrees.")
        # A few old systems measure their angles in grads.
        angles = np.radians(np.reshape(degrees, (-1, 2))) / crs.geodetic_crs.axis_info[0].unit_conversion_factor
        coordinates = shapely.get_coordinates(converted(shapely.points(angles), crs.geodetic_crs, crs, False))
    else:
        coordinates = np.reshape([(number_from(point.x), number_from(point.y)) for point in placing.points], (-1, 2))
    fit = fit_points([(point.column, point.row) for point in placing.points], coordinates, crs)
    axes = fit.georeference.to_degrees(np.array([[0, 0], [1, 0], [0, 1]]))
    if axes is not None and cross(axes[1] - axes[0], axes[2] - axes[0]) > 0:
        raise Problem("These points make a mirror image of the sheet: are two corners, or X and Y, swapped?")
    return fit


def fit_points(pixels: Sequence[Sequence[float]] | Array, coordinates: Array, crs: CRS | None) -> Fit:
    """The affine transform with the least squared error."""
    design = np.column_stack([np.reshape(pixels, (-1, 2)), np.ones(len(pixels))])
    if len(pixels) < 3 or min(np.linalg.matrix_rank(each - each[0]) for each in (design, coordinates)) < 2:
        raise Problem("It takes three points that are not in a row to place a sheet.")
    transform = Affine(*np.linalg.lstsq(design, coordinates)[0].T.ravel().tolist())
    georeference = Georeference.of(transform, crs.to_wkt() if crs else None)
    return Fit(georeference, np.hypot(*(georeference.to_pixels(coordinates) - design[:, :2]).T))


def degrees_from(text: str, hemispheres: str) -> float:
    """Decimal degrees, or degrees, minutes and seconds. `hemispheres` is EW or NS."""
    if not (match := _ANGLE.fullmatch(text.strip().replace("−", "-"))):
        raise Problem(f"{text.strip()!r} is not an angle such as 14.5 or 14°30'15\" {hemispheres[0]}.")
    before, *parts, after = match.groups("0")
    degrees, minutes, seconds = (float(part.replace(",", ".")) for part in parts)
    signs, value = (before + after).upper(), degrees + minutes / 60 + seconds / 3600
    name, limit = ("longitude", 360) if hemispheres == "EW" else ("latitude", 90)
    if len(signs) > 1 or signs not in "+-" + hemispheres or max(minutes, seconds) >= 60 or value > limit:
        raise Problem(f"{text.strip()!r} is not a {name}.")
    return -value if signs in ("-", "W", "S") else value


def number_from(text: str) -> float:
    """With a decimal point or comma, and spaces between the thousands if wished."""
    plain = re.sub(r"\s", "", text).replace("−", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", plain):
        raise Problem(f"The comma in {text.strip()!r} could part thousands or decimals: leave it out, or use a point.")
    if not re.fullmatch(rf"[-+]?{_NUMBER}([eE][-+]?\d\d?)?", plain) or len(plain) > 40:
        raise Problem(f"{text.strip()!r} is not a plain number.")
    return float(plain.replace(",", "."))
