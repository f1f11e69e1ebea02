"""Tiny inputs with exact answers."""

import geopandas as gpd
import numpy as np
import shapely
from pyproj import CRS
from rasterio import Affine

from core.export.geotiff import geotiff_bytes
from core.repair.site import Site
from core.scans.georeference import Georeference
from core.topology.errors import Inspector, Rules, Yardstick
from core.topology.noding import node_stretches
from core.topology.parts import Stretch
from core.tracing.evidence import evidence_of_lines
from models.examples import centreline_mask

# One metre a pixel.
UTM = Georeference.of(Affine(1, 0, 500_000, 0, -1, 5_000_000), CRS.from_epsg(32633).to_wkt())
BROWN, PAPER = np.array([170, 100, 50]), np.array([248, 244, 230])


def graph_of(*lines):
    return node_stretches([Stretch(np.array(line, float)) for line in lines])


def inspector_of(graph, edge=None, truth_ends=None):
    return Inspector(graph, Yardstick(Rules(), np.eye(2), edge, truth_ends))


def site_of(graph, width=400, height=300):
    return Site(graph, evidence_of_lines(graph, (height, width), 2), shapely.box(0, 0, width, height))


class Outline:
    """A graph's geometry, ends, junctions and marks, however its lines are split into stretches."""

    def __init__(self, graph):
        self.shape = shapely.MultiLineString([stretch.shape for stretch in graph.stretches.values()])
        self.degrees = sorted(degree for _, degree in graph.network.degree if degree != 2)
        self.marks = graph.marks.copy()

    def __eq__(self, other):
        is_same_shape = self.shape.is_empty or self.shape.hausdorff_distance(other.shape) < 0.002
        is_same_length = abs(self.shape.length - other.shape.length) < 0.002
        return is_same_shape and is_same_length and (self.degrees, self.marks) == (other.degrees, other.marks)


def pixels(picture):
    """A mask typed with # for ink."""
    return np.array([[sign == "#" for sign in row] for row in picture.split()])


def ring(x, y, radius):
    return shapely.get_coordinates(shapely.Point(x, y).buffer(radius))


def wave(y, left=0, right=400):
    xs = np.linspace(left, right, int(right - left) // 4 + 1)
    return np.column_stack([xs, y + 8 * np.sin(xs / 45)])


def picture_of(lines, width=400, height=300, stroke_px=2.4):
    ink = centreline_mask((height, width), [np.array(line, float) for line in lines], stroke_px)[..., None] / 255
    return (PAPER + ink * (BROWN - PAPER)).astype(np.uint8)


def write_scan(path, lines, width=400, height=300, georeference=UTM):
    path.write_bytes(geotiff_bytes(picture_of(lines, width, height), georeference))
    return path


def write_lines(path, lines, georeference=UTM, **columns):
    shapes = [shapely.LineString(georeference.to_map(np.array(line, float))) for line in lines]
    gpd.GeoDataFrame(columns, geometry=shapes, crs=georeference.crs_wkt).to_file(path)
    return path


def read_layer(path, layer="contours", georeference=UTM):
    """In pixels."""
    table = gpd.read_file(path, layer=layer)
    return table.set_geometry(shapely.transform(table.geometry.to_numpy(), georeference.to_pixels))


def slope_with_gap():
    """Nine contours from edge to edge. The one at y = 150 has a gap from x = 190 to 210."""
    whole = [wave(y) for y in range(30, 300, 30) if y != 150]
    return [*whole, wave(150, 0, 190), wave(150, 210, 400)]
