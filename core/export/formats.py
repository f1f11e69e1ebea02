"""Writing layers as a GeoPackage, or their contours in a format that holds one layer."""

import warnings
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import geopandas as gpd
import pandas as pd
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from core.export.layers import Layers
from core.files import check_writable, write_whole
from core.lines.fields import NO_HEIGHT_LAYER
from core.lines.sources import SHAPEFILE_SUFFIXES
from core.problems import BadFile
from core.scans.crs import converted, crs_named

SUFFIXES = (".gpkg", ".shp", ".geojson", ".dxf")
# Versions of QGIS before 3.28 warn about anything newer.
GEOPACKAGE_VERSION = "1.2"
GEOMETRY_TYPES = {"contours": "LineString", "errors": "Point", "height_errors": "Point"}
# A Shapefile's field names have ten letters.
SHORT_NAMES = {"elevation_unit": "elev_unit", "elevation_source": "elev_src"}
# Other programs' indexes, which would be wrong for new contents.
INDEX_SUFFIXES = (".qix", ".sbn", ".sbx")

warnings.filterwarnings("ignore", "'crs' was not provided")
# A scan's own variant of an EPSG system is kept as WKT, which is what is wanted.
warnings.filterwarnings("ignore", "Passed SRS uses EPSG")


class Output(NamedTuple):
    """By default a sheet keeps its own CRS."""

    crs: str | None = None
    allow_ballpark: bool = False

    def converted(self, layers: Layers, crs: CRS) -> Layers:
        return {
            name: table.set_geometry(converted(table.geometry.to_numpy(), table.crs, crs, self.allow_ballpark), crs=crs)
            for name, table in layers.items()
        }


def write_layers(
    path: Path, layers: Layers, output: Output, inputs: Iterable[Path] = (), metadata: dict[str, str] | None = None
) -> None:
    """The file appears whole or not at all."""
    suffix, own_crs = path.suffix.lower(), next(iter(layers.values())).crs
    if output.crs and not own_crs:
        raise BadFile(path, "cannot be written in another coordinate system, because the sheet has none")
    # GeoJSON is in WGS 84 by its standard.
    if wanted := output.crs or ("OGC:CRS84" if suffix == ".geojson" and own_crs else None):
        layers = output.converted(layers, crs_named(wanted))
    try:
        if suffix == ".shp":
            _write_shapefile(path, layers["contours"], list(inputs))
            return
        check_writable(path, inputs)
        if suffix == ".gpkg":
            write_whole(path, geopackage_bytes(layers, metadata))
        else:
            write_whole(path, _dxf(layers["contours"]) if suffix == ".dxf" else _geojson(path, layers["contours"]))
    except (DataSourceError, DataLayerError) as error:
        raise BadFile(path, f"cannot be written: {str(error).splitlines()[0][-120:]}") from error


def geopackage_bytes(layers: Layers, metadata: dict[str, str] | None = None) -> bytes:
    options: dict[str, Any] = {"driver": "GPKG", "dataset_options": {"VERSION": GEOPACKAGE_VERSION}}
    with TemporaryDirectory() as folder:
        path = Path(folder, "layers.gpkg")
        for name, table in layers.items():
            geometry_type = GEOMETRY_TYPES.get(name, "Unknown")
            pyogrio.write_dataframe(
                table, path, name, geometry_type=geometry_type, dataset_metadata=metadata, **options
            )
        if "contours" in layers:
            pyogrio.write_dataframe(_style_table(), path, "layer_styles", **options)
        return path.read_bytes()


def _style_table() -> pd.DataFrame:
    """The table in which QGIS looks for a layer's default style."""
    place = {"f_table_catalog": "", "f_table_schema": "", "f_table_name": "contours", "f_geometry_column": "geom"}
    style = {"styleName": "contours", "styleQML": Path(__file__).with_name("contours.qml").read_text("utf-8")}
    rest = {"styleSLD": "", "useAsDefault": True, "description": "", "owner": "", "ui": ""}
    return pd.DataFrame([place | style | rest | {"update_time": pd.Timestamp.now("UTC").as_unit("ms")}])


def _geojson(path: Path, contours: gpd.GeoDataFrame) -> bytes:
    code = contours.crs and contours.crs.to_authority()
    if contours.crs and not code:
        raise BadFile(path, "can only name a coordinate system that has a code, such as EPSG:4326")
    crs = code and CRS.from_authority(*code)
    pyogrio.write_dataframe(contours.set_crs(crs, allow_override=True), file := BytesIO(), "contours", "GeoJSON")
    return file.getvalue()


def _dxf(contours: gpd.GeoDataFrame) -> bytes:
    """Every line has a Z, so those with no height go on a layer that says so."""
    shapes = shapely.force_3d(contours.geometry.to_numpy(), contours["elevation"].fillna(0))
    layer = contours["kind"].where(contours["elevation"].notna(), NO_HEIGHT_LAYER)
    pyogrio.write_dataframe(gpd.GeoDataFrame({"Layer": layer}, geometry=shapes), file := BytesIO(), driver="DXF")
    return file.getvalue()


def _write_shapefile(path: Path, contours: gpd.GeoDataFrame, inputs: list[Path]) -> None:
    """The .shp goes first and comes back last, so that old and new parts are never read together."""
    parts = {suffix: path.with_suffix(suffix) for suffix in (*SHAPEFILE_SUFFIXES, *INDEX_SUFFIXES)} | {".shp": path}
    for part in parts.values():
        check_writable(part, inputs)
    with TemporaryDirectory(prefix=".writing-", dir=path.parent) as folder:
        scratch = Path(folder, "part.shp")
        pyogrio.write_dataframe(contours.rename(columns=SHORT_NAMES), scratch, geometry_type="LineString")
        for part in parts.values():
            part.unlink(missing_ok=True)
        for suffix, part in reversed(parts.items()):
            if scratch.with_suffix(suffix).exists():
                scratch.with_suffix(suffix).replace(part)
