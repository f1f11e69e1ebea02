"""Coordinate reference systems as users name them, and exact conversions between them."""

import numpy as np
import shapely
from pyproj import CRS, Transformer
from pyproj.exceptions import CRSError, ProjError

from core.problems import Problem
from models.arrays import Array


def crs_named(text: str) -> CRS:
    """An EPSG code, with or without its prefix, a name, WKT or a PROJ string."""
    try:
        return CRS.from_user_input(int(text) if text.strip().isdecimal() else text.strip())
    except CRSError as error:
        raise Problem(f"{text.strip()[:60]!r} is not a known coordinate system: try a code like EPSG:32633.") from error


def converted(shapes: Array, source: CRS, target: CRS, allow_ballpark: bool) -> Array:
    """Heights are dropped. A ballpark guess ignores the datums' difference, which can be hundreds of metres."""
    source, target = source.to_2d(), target.to_2d()
    if source.equals(target, ignore_axis_order=True):
        return shapes
    try:
        transformer = Transformer.from_crs(source, target, always_xy=True, allow_ballpark=allow_ballpark)
    except ProjError as error:
        advice = "" if allow_ballpark else ": allow a ballpark guess (--allow-ballpark) to go on"
        raise Problem(f"No exact conversion from {source.name} to {target.name} is known{advice}.") from error
    shapes = shapely.transform(shapes, transformer.transform, interleaved=False)
    if not np.isfinite(shapely.get_coordinates(shapes)).all():
        raise Problem(f"Some coordinates cannot be converted from {source.name} to {target.name}.")
    return shapes
