"""What an export holds, as tables in map coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from core.edits.edit import Edit
from core.frame import Frame
from core.relief.heights import Heights
from core.relief.notices import Notice
from core.scans.georeference import Georeference
from core.topology.errors import Error
from core.topology.graph import ContourGraph
from core.topology.parts import node_at
from core.topology.polylines import to_shapes
from models.arrays import Array

HEIGHT_FIELDS = {"elevation": float, "elevation_source": "string", "elevation_unit": "string"}

type Layers = dict[str, gpd.GeoDataFrame]


@dataclass
class Result:
    """A sheet's state, in pixels."""

    name: str
    frame: Frame
    graph: ContourGraph
    errors: list[Error]
    edits: Sequence[tuple[Edit, str, datetime]]  # with author and time
    heights: Heights = field(default_factory=Heights)
    reviewed_area: shapely.Geometry | None = None


def layers_of(result: Result) -> Layers:
    graph, georeference = result.graph, result.frame.georeference
    marks = [m for m in sorted(graph.marks) if m.type != "true_end" or graph.degree(node_at(m.points[0])) == 1]
    edits, authors, times = zip(*result.edits, strict=True) if result.edits else ((), (), ())
    return {
        "contours": _contours(result),
        "errors": error_table(result.errors, georeference),
        "height_errors": notice_table(result.heights.notices, georeference),
        "marks": _table(
            georeference,
            [mark.shape for mark in marks],
            type=pd.array([mark.type for mark in marks], "string"),
            automatic=np.array([mark.is_automatic for mark in marks], bool),
            value=np.array([mark.value for mark in marks], float),
        ),
        "edits": _table(
            georeference,
            [edit.shape for edit in edits],
            action=pd.array([edit.action for edit in edits], "string"),
            author=pd.array(authors, "string"),
            time=pd.to_datetime(list(times), utc=True).as_unit("ms"),
            confidence=np.array([edit.confidence for edit in edits], float),
        ),
    }


def error_table(errors: Sequence[Error], georeference: Georeference) -> gpd.GeoDataFrame:
    return notice_table(errors, georeference).assign(count=np.array([error.fault_count for error in errors], np.int32))


def notice_table(notices: Sequence[Notice | Error], georeference: Georeference) -> gpd.GeoDataFrame:
    points = shapely.points(np.reshape([notice.point for notice in notices], (-1, 2)))
    return _table(georeference, points, type=pd.array([notice.type for notice in notices], "string"))


def _contours(result: Result) -> gpd.GeoDataFrame:
    lines = result.graph.lines()
    shapes = to_shapes([line.points for line in lines])
    shapely.prepare(result.reviewed_area)
    carried = pd.DataFrame([line.attributes for line in lines], index=range(len(lines)))
    known = [result.heights.of_lines.get(line, (None, None, None)) for line in lines]
    table = _table(
        result.frame.georeference,
        shapes,
        sheet=pd.array([result.name] * len(lines), "string"),
        kind=pd.array([line.kind for line in lines], "string"),
        **pd.DataFrame(known, columns=list(HEIGHT_FIELDS)).astype(HEIGHT_FIELDS),
        reviewed=shapely.covers(result.reviewed_area, shapes),
    )
    return table.join(carried.drop(columns=list(HEIGHT_FIELDS), errors="ignore").convert_dtypes())


def _table(georeference: Georeference, shapes: Array | list[shapely.Geometry], **columns: Any) -> gpd.GeoDataFrame:
    placed = shapely.transform(np.array(shapes, object), georeference.to_map)
    return gpd.GeoDataFrame(columns, geometry=gpd.GeoSeries(placed), crs=georeference.crs_wkt)
