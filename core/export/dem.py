"""An elevation model as a GeoTIFF."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import shapely

from core.export.geotiff import geotiff_bytes
from core.files import check_writable, write_whole
from core.frame import Frame
from core.lines.check import frame_without_scan
from core.lines.reader import read_line_layer
from core.problems import BadFile, Problem
from core.relief.clues import METRES_PER_UNIT
from core.relief.heights import Height, given_heights
from core.relief.terrain import Terrain, build_terrain
from core.topology.parts import Line, Mark
from core.topology.polylines import to_shapes

NODATA = -9999
MOST_CELLS = 40_000_000


def write_dem(lines_path: Path, out: Path, cell_m: float | None) -> None:
    """The map is the neatline that our own exports record, or else the lines' convex hull."""
    if out.suffix.lower() not in (".tif", ".tiff"):
        raise BadFile(out, "must end in .tif")
    check_writable(out, [lines_path])
    layer = read_line_layer(lines_path)
    frame = layer.frame or frame_without_scan(layer)
    graph = layer.graph(frame.georeference)
    lines = graph.lines()
    shapes = to_shapes([line.points for line in lines])
    area = frame.edge if layer.frame else shapely.multilinestrings(shapes).convex_hull
    heights = given_heights(lines, graph.marks, frame.stroke_px, None)[0]
    if len({height.value for height in heights.values()}) < 2 or not area.area:
        raise BadFile(lines_path, "needs lines of two heights or more, in a field such as elevation or in Z")
    cell_px = cell_m and cell_m / frame.pixel_m
    if cell_px and area.envelope.area / cell_px**2 > MOST_CELLS:
        raise Problem(f"Cells of {cell_m:g} m would be more than the limit of {MOST_CELLS // 10**6} million.")
    write_whole(out, dem_bytes(terrain_of(lines, heights, graph.marks, area, cell_px), frame, heights.values()))


def terrain_of(
    lines: Sequence[Line],
    heights: Mapping[Line, Height],
    marks: Collection[Mark],
    area: shapely.Geometry,
    cell_px: float | None = None,
) -> Terrain:
    if len({height.value for height in heights.values()}) < 2:
        raise Problem("A terrain model needs lines of two heights or more.")
    lines = [line for line in lines if line.kind != "form" or line in heights]
    factors = METRES_PER_UNIT if _unit_of(heights.values()) == "m" else {}
    values = [
        height.value * factors.get(height.unit or "", 1) if (height := heights.get(line)) else np.nan for line in lines
    ]
    spots = np.reshape([(*mark.points[0], mark.value) for mark in marks if mark.type == "spot"], (-1, 3))
    return build_terrain([line.points for line in lines], np.array(values), spots, area, cell_px)


def dem_bytes(terrain: Terrain, frame: Frame, heights: Collection[Height]) -> bytes:
    placed = frame.georeference.for_grid(terrain.transform)
    return geotiff_bytes(
        np.nan_to_num(terrain.heights, nan=NODATA), placed, _unit_of(heights), nodata=NODATA, predictor=3
    )


def _unit_of(heights: Collection[Height]) -> str | None:
    """Mixed units are converted to metres."""
    units = {height.unit for height in heights}
    if len(units) > 1 and None in units:
        raise Problem("Some of the heights have a unit and some have none, so they cannot be compared.")
    return "m" if len(units) > 1 else units.pop()
