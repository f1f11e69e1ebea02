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

HEIGHT_NAMES = ("elevation", "elev", "ele", "contour", "height", "level", "altitude", "alt", "z")
# Made anew by each export.
OUR_NAMES = ("sheet", "reviewed")
# GeoPackage keeps these for itself.
RESERVED_NAMES = ("fid", "geom")


def attribute_rows(path: Path, lines: gpd.GeoDataFrame) -> list[dict[str, Any]]:
    """Plain values for each line, without the empty ones. `elevation` is a number, `kind` one of ours."""
    table = pd.DataFrame(lines.drop(columns=lines.geometry.name))
    columns = {str(name).lower(): name for name in table}
    height_column = next((columns[name] for name in HEIGHT_NAMES if name in columns), None)
    heights = _numbers(path, table[height_column]) if height_column else _level_heights(lines)
    kinds = table[columns["kind"]].astype("string").str.strip().str.lower() if "kind" in columns else None

    dropped = [columns[name] for name in (*OUR_NAMES, "elevation") if name in columns]
    if kinds is not None and kinds.dropna().isin(KINDS).all():
        dropped.append(columns["kind"])
    table = table.drop(columns=dropped)
    table = table.rename(columns=lambda name: f"source_{name}" if name.lower() in (*RESERVED_NAMES, "kind") else name)
    table["elevation"] = heights
    if kinds is not None:
        table["kind"] = kinds.where(kinds.isin(KINDS))
    rows = json.loads(table.to_json(orient="records", date_format="iso", double_precision=15, default_handler=str))
    return [{name: value for name, value in row.items() if value is not None} for row in rows]


def _numbers(path: Path, column: "pd.Series[Any]") -> "pd.Series[float]":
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
