"""A line layer from any vector file, as a graph in a scan's pixels."""

from dataclasses import dataclass
from pathlib import Path

import geopandas as gpd
import numpy as np
import pyogrio
import shapely
from pydantic import ValidationError
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from core.frame import Frame
from core.lines.fields import attribute_rows
from core.problems import BadFile
from core.scans.georeference import Georeference
from core.topology.graph import ContourGraph
from core.topology.noding import node_stretches
from core.topology.parts import Mark, Stretch
from core.topology.polylines import to_polylines
from models.arrays import Array

LINE_SUFFIXES = (".gpkg", ".shp", ".zip", ".geojson", ".json", ".dxf", ".fgb", ".gml", ".kml")
FRAME_KEY = "contourdesk_frame"
# How far another program's rounding may have moved a marked end.
MARK_REACH_PX = 0.05


@dataclass
class LineLayer:
    path: Path
    lines: gpd.GeoDataFrame
    marks: gpd.GeoDataFrame | None
    frame: Frame | None  # our own exports record it

    def graph(self, georeference: Georeference) -> ContourGraph:
        shapes = shapely.remove_repeated_points(self._in_pixels(self.lines, georeference))
        graph = node_stretches(
            [
                Stretch(points, row.pop("kind", None), attributes=row)
                for points, row in zip(to_polylines(shapes), attribute_rows(self.path, self.lines), strict=True)
            ]
        )
        if self.marks is not None:
            graph.marks = self._marks(self.marks, graph, georeference)
        return graph

    def graph_over(self, georeference: Georeference, width: int, height: int) -> ContourGraph:
        """The same, for lines that should lie on a scan."""
        graph, extent = self.graph(georeference), shapely.box(0, 0, width, height)
        if graph.stretches and not shapely.intersects(extent, [s.shape for s in graph.stretches.values()]).any():
            unplaced = self.lines.crs and not georeference.crs_wkt
            cause = "the scan has no coordinate system" if unplaced else "its lines are somewhere else"
            raise BadFile(self.path, f"does not overlap the scan: {cause}")
        return graph

    def _in_pixels(self, layer: gpd.GeoDataFrame, georeference: Georeference) -> Array:
        shapes = layer.geometry.to_numpy()
        if layer.crs and georeference.crs_wkt and layer.crs != CRS(georeference.crs_wkt):
            try:
                transformer = Transformer.from_crs(
                    layer.crs.to_2d(), CRS(georeference.crs_wkt).to_2d(), always_xy=True, allow_ballpark=False
                )
            except ProjError as error:
                cause = f"is in {layer.crs.name}, from which no exact conversion to the sheet's system is known"
                raise BadFile(self.path, cause) from error
            shapes = shapely.transform(shapes, transformer.transform, interleaved=False)
        if not np.isfinite(shapely.get_coordinates(shapes)).all():
            raise BadFile(self.path, "has coordinates that its coordinate system does not allow")
        return np.asarray(shapely.transform(shapes, georeference.to_pixels))

    def _marks(self, layer: gpd.GeoDataFrame, graph: ContourGraph, georeference: Georeference) -> set[Mark]:
        ends = graph.positions(graph.free_ends())
        tree, marks = shapely.STRtree(shapely.points(ends)), set()
        is_automatic = layer["automatic"].eq(True) if "automatic" in layer else [False] * len(layer)
        for shape, automatic in zip(self._in_pixels(layer, georeference), is_automatic, strict=True):
            if isinstance(shape, shapely.Polygon):
                marks.add(Mark("area", tuple(shape.exterior.coords)))
            elif isinstance(shape, shapely.Point):
                marks.update(Mark.true_end(ends[end], automatic) for end in tree.query(shape, "dwithin", MARK_REACH_PX))
        return marks


def read_line_layer(path: Path) -> LineLayer:
    if not path.is_file():
        raise BadFile(path, "does not exist")
    if path.suffix.lower() not in LINE_SUFFIXES:
        raise BadFile(path, f"is not a line file ({', '.join(LINE_SUFFIXES)})")
    try:
        layers = dict(pyogrio.list_layers(path.resolve()).tolist())
        name = _line_layer_name(path, layers)
        features = gpd.read_file(path.resolve(), layer=name)
        marks = gpd.read_file(path.resolve(), layer="marks").explode() if layers.get("marks") else None
        metadata = pyogrio.read_info(path.resolve(), layer=name)["dataset_metadata"] or {}
    except (DataSourceError, DataLayerError, shapely.errors.GEOSException) as error:
        raise BadFile(path, "cannot be read as a line layer") from error

    features = features[features.geometry.notna() & ~features.is_empty].explode(ignore_index=True)
    is_line = (features.geom_type == "LineString") & (shapely.length(features.geometry.values) > 0)
    if len(features) and not is_line.any():
        raise BadFile(path, "holds no lines")
    return LineLayer(path, features[is_line].reset_index(drop=True), marks, _recorded_frame(metadata))


def read_truth(path: Path, georeference: Georeference, width: int, height: int) -> ContourGraph:
    truth = read_line_layer(path).graph_over(georeference, width, height)
    if not truth.stretches:
        raise BadFile(path, "holds no lines")
    return truth


def _line_layer_name(path: Path, layers: dict[str, str | None]) -> str:
    names = [name for name, kind in layers.items() if kind and ("Line" in kind or "Curve" in kind or "Unknown" in kind)]
    names = [name for name in names if name.lower() == "contours"] or names
    if not names:
        raise BadFile(path, "holds no lines")
    if len(names) > 1:
        raise BadFile(path, f"has several line layers ({', '.join(names)}) and none is called contours")
    return names[0]


def _recorded_frame(metadata: dict[str, str]) -> Frame | None:
    try:
        return Frame.model_validate_json(metadata.get(FRAME_KEY, ""))
    except ValidationError:
        return None
