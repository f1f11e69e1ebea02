"""The exported GeoPackage."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio
import shapely

from core.edits.edit import Edit
from core.files import written_whole
from core.frame import Frame
from core.lines.reader import FRAME_KEY
from core.scans.georeference import Georeference
from core.topology.errors import Error
from core.topology.graph import ContourGraph
from core.topology.parts import node_at
from core.topology.polylines import to_shapes
from models.arrays import Array

AUTOMATIC_AUTHOR = "automatic"
# Versions of QGIS before 3.28 warn about anything newer.
GEOPACKAGE_VERSION = "1.2"


@dataclass
class Result:
    """A sheet's state, in pixels."""

    name: str
    frame: Frame
    graph: ContourGraph
    errors: list[Error]
    edits: Sequence[tuple[Edit, str, datetime]]  # with author and time
    reviewed_area: shapely.Geometry | None = None


def write_geopackage(path: Path, result: Result) -> None:
    graph, georeference = result.graph, result.frame.georeference
    marks = [m for m in sorted(graph.marks) if m.type == "area" or graph.degree(node_at(m.points[0])) == 1]
    edits, authors, times = zip(*result.edits, strict=True) if result.edits else ((), (), ())
    with written_whole(path) as scratch:
        _write_contours(scratch, result)
        _write_errors(scratch, result.errors, georeference)
        _write(
            scratch,
            "marks",
            "Unknown",
            georeference,
            [mark.shape for mark in marks],
            {
                "type": pd.array([mark.type for mark in marks], "string"),
                "automatic": np.array([mark.is_automatic for mark in marks], bool),
            },
        )
        _write(
            scratch,
            "edits",
            "Unknown",
            georeference,
            [edit.shape for edit in edits],
            {
                "action": pd.array([edit.action for edit in edits], "string"),
                "author": pd.array(authors, "string"),
                "time": pd.to_datetime(list(times), utc=True).as_unit("ms"),
                "confidence": np.array([edit.confidence for edit in edits], float),
            },
        )


def write_errors(path: Path, errors: list[Error], georeference: Georeference) -> None:
    with written_whole(path) as scratch:
        _write_errors(scratch, errors, georeference)


def _write_contours(path: Path, result: Result) -> None:
    lines = result.graph.lines()
    shapes = to_shapes([line.points for line in lines])
    shapely.prepare(result.reviewed_area)
    carried = pd.DataFrame([line.attributes for line in lines], index=range(len(lines)))
    heights = carried.reindex(columns=["elevation", "elevation_unit", "elevation_source"])
    columns = {
        "sheet": pd.array([result.name] * len(lines), "string"),
        "kind": pd.array([line.kind for line in lines], "string"),
        **heights.astype({"elevation": float, "elevation_unit": "string", "elevation_source": "string"}),
        "reviewed": shapely.covers(result.reviewed_area, shapes),
        **carried.drop(columns=heights.columns, errors="ignore").convert_dtypes(),
    }
    metadata = {FRAME_KEY: result.frame.model_dump_json()}
    _write(path, "contours", "LineString", result.frame.georeference, shapes, columns, metadata)


def _write_errors(path: Path, errors: list[Error], georeference: Georeference) -> None:
    points = shapely.points(np.reshape([error.point for error in errors], (-1, 2)))
    _write(
        path,
        "errors",
        "Point",
        georeference,
        points,
        {
            "type": pd.array([error.type for error in errors], "string"),
            "count": np.array([error.fault_count for error in errors], np.int32),
        },
    )


def _write(
    path: Path,
    layer: str,
    geometry_type: str,
    georeference: Georeference,
    shapes: Array | list[shapely.Geometry],
    columns: dict[str, Any],
    metadata: dict[str, str] | None = None,
) -> None:
    placed = shapely.transform(np.array(shapes, object), georeference.to_map)
    table = gpd.GeoDataFrame(columns, geometry=gpd.GeoSeries(placed), crs=georeference.crs_wkt)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        pyogrio.write_dataframe(
            table,
            path,
            layer,
            "GPKG",
            geometry_type=geometry_type,
            promote_to_multi=False,
            dataset_metadata=metadata,
            dataset_options={"VERSION": GEOPACKAGE_VERSION},
        )
