"""The attributes of other people's lines, under our names."""

import json
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from core.problems import BadFile
from models.arrays import KINDS

HEIGHT_NAMES = (
    "elevation",
    "elev",
    "ele",
    "contour",
    "contourele",
    "height",
    "level",
    "altitude",
    "alt",
    "z",
    "hoehe",
    "cota",
)
UNIT_NAMES = {
    "m": "m",
    "metre": "m",
    "metres": "m",
    "meter": "m",
    "meters": "m",
    "ft": "ft",
    "foot": "ft",
    "feet": "ft",
}
# A DXF line always has a Z, so our exports put those with no height on this layer.
NO_HEIGHT_LAYER = "no_height"
# Made anew by each export.
OUR_NAMES = ("sheet", "reviewed", "elevation", "elevation_unit", "elevation_source", "elev_unit", "elev_src")
# GeoPackage keeps these for itself.
RESERVED_NAMES = ("fid", "geom", "geometry", "kind")


def attribute_rows(path: Path, lines: gpd.GeoDataFrame) -> list[dict[str, Any]]:
    """Plain values for each line, without the empty ones. `elevation` is a number, `kind` one of ours."""
    table = pd.DataFrame(lines.drop(columns=lines.geometry.name))
    columns = {str(name).strip().lower(): name for name in table}

    def words(*names: str) -> pd.Series[Any]:
        column = next((table[columns[name]] for name in names if name in columns), pd.Series(None, table.index))
        return column.astype("string").str.strip().str.lower()

    height_name, unit = _height_field(table, columns)
    heights = numbers_in(path, table[height_name]) if height_name else _level_heights(lines)
    kinds, sources = words("kind"), words("elevation_source", "elev_src")
    ours = {
        "elevation": np.where(words("layer").isin([NO_HEIGHT_LAYER]), np.nan, heights),
        "elevation_unit": unit or words("elevation_unit", "elev_unit").map(unit_named),
        "elevation_source": sources.where(sources.isin(["read", "inferred", "entered"])),
        "kind": kinds.where(kinds.isin(KINDS)),
    }
    dropped = (*OUR_NAMES, "kind") if kinds.dropna().isin(KINDS).all() else OUR_NAMES
    others = table.drop(columns=[columns[name] for name in dropped if name in columns])
    others = others.rename(columns=lambda name: f"source_{name}" if name.lower() in RESERVED_NAMES else name)
    text = others.assign(**ours).to_json(orient="records", date_format="iso", double_precision=15, default_handler=str)
    return [{name: value for name, value in row.items() if value is not None} for row in json.loads(text)]


def unit_named(text: object) -> str | None:
    return UNIT_NAMES.get(str(text).strip().lower())


def _height_field(table: pd.DataFrame, columns: dict[str, str]) -> tuple[str | None, str | None]:
    """The first filled field with a usual name, and the unit if the name ends in one, as ELEV_FT does."""
    for stem in HEIGHT_NAMES:
        for ending in ("", *UNIT_NAMES):
            for name in (f"{stem}_{ending}", f"{stem}{ending}", f"{stem} ({ending})"):
                if name in columns and table[columns[name]].notna().any():
                    return columns[name], unit_named(ending)
    return None, None


def numbers_in(path: Path, column: pd.Series[Any]) -> pd.Series[float]:
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    text = column.astype("string").str.strip().replace("", None)
    # In 1,250 the comma could part thousands or decimals; in 412,5 it can only be decimal.
    numbers = pd.to_numeric(text.str.replace(r",(\d{1,2})$", r".\1", regex=True), errors="coerce")
    unread = text[numbers.isna() & text.notna()]
    if len(unread):
        raise BadFile(path, f"has {unread.iloc[0]!r} in its field {column.name}, which is not a plain number")
    return numbers.astype(float)


def _level_heights(lines: gpd.GeoDataFrame) -> Any:
    """Each line's Z, if it has one all along. A layer that is all at zero is only a flat drawing."""
    coordinates, owners = shapely.get_coordinates(lines.geometry.values, include_z=True, return_index=True)
    heights = pd.Series(coordinates[:, 2]).groupby(owners).agg(["min", "max"])
    is_level = (heights["max"] - heights["min"] < 1e-6) & heights["max"].any()
    return np.where(is_level, heights["max"], np.nan)
