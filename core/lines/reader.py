"""A line layer from any vector file, as a graph in a scan's pixels."""

from dataclasses import dataclass
from pathlib import Path

import geopandas as gpd
import numpy as np
import pyogrio
import shapely
from pydantic import ValidationError
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from core.frame import Frame
from core.lines.fields import attribute_rows
from core.lines.sources import gdal_source
from core.problems import BadFile, Problem
from core.scans.crs import converted
from core.scans.georeference import Georeference
from core.scans.reader import Scan
from core.topology.graph import ContourGraph
from core.topology.noding import node_stretches
from core.topology.parts import Mark, Stretch
from core.topology.polylines import to_polylines
from models.arrays import Array

FRAME_KEY = "contourdesk_frame"
# How far another program's rounding may have moved a marked end.
MARK_REACH_PX = 0.05


@dataclass
class LineLayer:
    path: Path
    lines: gpd.GeoDataFrame
    marks: gpd.GeoDataFrame | None
    frame: Frame | None  # our own exports record it
    allow_ballpark: bool

    def graph(self, georeference: Georeference) -> ContourGraph:
        shapes = shapely.remove_repeated_points(in_pixels(self.path, self.lines, georeference, self.allow_ballpark))
        graph = node_stretches(
            [
                Stretch(points, row.pop("kind", None), attributes=row)
                for points, row in zip(to_polylines(shapes), attribute_rows(self.path, self.lines), strict=True)
            ]
        )
        if self.marks is not None:
            graph.marks = self._marks(self.marks, graph, georeference)
        return graph

    def graph_over(self, scan: Scan) -> ContourGraph:
        """The same, for lines that should lie on a scan."""
        graph, extent = self.graph(scan.georeference), shapely.box(0, 0, scan.width, scan.height)
        if graph.stretches and not shapely.intersects(extent, [s.shape for s in graph.stretches.values()]).any():
            cause = "its lines are somewhere else"
            if bool(self.lines.crs) != bool(scan.georeference.crs_wkt):
                cause = f"{'the scan' if self.lines.crs else 'it'} has no coordinate system"
            raise BadFile(self.path, f"does not overlap the scan: {cause}")
        return graph

    def _marks(self, layer: gpd.GeoDataFrame, graph: ContourGraph, georeference: Georeference) -> set[Mark]:
        ends = graph.positions(graph.free_ends())
        tree, marks = shapely.STRtree(shapely.points(ends)), set()
        fields = layer.reindex(columns=["type", "automatic", "value"]).to_dict("records")
        for shape, row in zip(in_pixels(self.path, layer, georeference, self.allow_ballpark), fields, strict=True):
            if isinstance(shape, shapely.Polygon):
                marks.add(Mark("area", tuple(shape.exterior.coords)))
            elif row["type"] in ("height", "spot", "passed"):
                if row["type"] == "passed" or np.isfinite(row["value"]):
                    marks.add(Mark.at(shape.coords[0], row["type"], None if row["type"] == "passed" else row["value"]))
            elif isinstance(shape, shapely.Point):
                near = tree.query(shape, "dwithin", MARK_REACH_PX)
                marks.update(Mark.true_end(ends[end], row["automatic"] == 1) for end in near)
        return marks


def in_pixels(path: Path, layer: gpd.GeoDataFrame, georeference: Georeference, allow_ballpark: bool) -> Array:
    """A layer or a sheet with no CRS is taken to be in the other's."""
    shapes = layer.geometry.to_numpy()
    if not np.isfinite(shapely.get_coordinates(shapes)).all():
        raise BadFile(path, "has coordinates that are not numbers")
    try:
        if layer.crs and georeference.crs_wkt:
            shapes = converted(shapes, layer.crs, CRS(georeference.crs_wkt), allow_ballpark)
    except Problem as problem:
        raise Problem(f"{path.name}: {problem}") from problem
    return np.asarray(shapely.transform(shapes, georeference.to_pixels))


def read_features(path: Path, shape: str) -> tuple[gpd.GeoDataFrame, gpd.GeoDataFrame | None, dict[str, str]]:
    """The single parts of the layer that holds a "Line" or a "Polygon", any marks, and the file's metadata."""
    try:
        with gdal_source(path) as source:
            layers = dict(pyogrio.list_layers(source).tolist())
            name = _layer_name(path, layers, shape)
            features = pyogrio.read_dataframe(source, name, on_invalid="ignore")
            marks = pyogrio.read_dataframe(source, "marks").explode() if layers.get("marks") else None
            metadata = pyogrio.read_info(source, name)["dataset_metadata"] or {}
    except (DataSourceError, DataLayerError, shapely.errors.GEOSException) as error:
        raise BadFile(path, "cannot be read as a vector layer") from error
    return features[features.geometry.notna() & ~features.is_empty].explode(ignore_index=True), marks, metadata


def read_line_layer(path: Path, allow_ballpark: bool = False) -> LineLayer:
    features, marks, metadata = read_features(path, "Line")
    is_line = (features.geom_type == "LineString") & (shapely.length(features.geometry.values) > 0)
    if len(features) and not is_line.any():
        raise BadFile(path, "holds no lines")
    return LineLayer(path, features[is_line].reset_index(drop=True), marks, _recorded_frame(metadata), allow_ballpark)


def read_truth(path: Path, scan: Scan, allow_ballpark: bool = False) -> ContourGraph:
    truth = read_line_layer(path, allow_ballpark).graph_over(scan)
    if not truth.stretches:
        raise BadFile(path, "holds no lines")
    return truth


def _layer_name(path: Path, layers: dict[str, str | None], shape: str) -> str:
    names = [name for name, kind in layers.items() if kind and (shape in kind or "Curve" in kind or "Unknown" in kind)]
    names = [name for name in names if name.lower() == "contours"] or names
    if not names:
        raise BadFile(path, f"holds no {shape.lower()}s")
    if len(names) > 1:
        raise BadFile(path, f"has several {shape.lower()} layers ({', '.join(names)}) and none is called contours")
    return names[0]


def _recorded_frame(metadata: dict[str, str]) -> Frame | None:
    try:
        return Frame.model_validate_json(metadata.get(FRAME_KEY, ""))
    except ValidationError:
        return None
