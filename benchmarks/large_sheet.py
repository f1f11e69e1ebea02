"""A sheet with as many lines, vertices and errors as wanted, for timing the editor."""

from pathlib import Path

import numpy as np
import shapely
from pyproj import CRS
from rasterio import Affine

from core.export.formats import geopackage_bytes
from core.export.geotiff import geotiff_bytes
from core.export.layers import Result, layers_of
from core.frame import Frame
from core.intake.add import add_sheet
from core.scans.georeference import Georeference
from core.settings import Settings
from core.store.sheets import Sheet
from core.store.workspace import Workspace
from core.topology.graph import ContourGraph
from core.topology.parts import Stretch
from models.examples import centreline_mask
from models.synthetic.chance import Dice

SPACING_PX, GAP_PX = 12, 9
PAPER, INK = np.array([248, 244, 230]), np.array([170, 100, 50])


def add_gappy_sheet(
    workspace: Workspace, folder: Path, contours: int, gaps_each: int, width: int, vertices_each: int
) -> Sheet:
    """Waves from edge to edge, at half a metre a pixel. Each gap is one error."""
    dice, height, xs = Dice(0), SPACING_PX * contours + 120, np.linspace(0, width, vertices_each)
    pieces = []
    for row in range(contours):
        line = np.column_stack([xs, 60 + SPACING_PX * row + 25 * np.sin(xs / 130 + row / 40) + 6 * np.sin(xs / 23)])
        cuts = (np.arange(gaps_each) + (row % 4 + dice.uniform(0.3, 0.7, gaps_each)) / 4) * (
            width - 140
        ) / gaps_each + 70
        pieces += [
            line[(xs >= start) & (xs <= stop)] for start, stop in zip([0, *cuts + GAP_PX], [*cuts, width], strict=True)
        ]
    shades = (PAPER + np.linspace(0, 1, 256)[:, None] * (INK - PAPER)).astype(np.uint8)
    georeference = Georeference.of(Affine(0.5, 0, 500_000, 0, -0.5, 5_500_000), CRS.from_epsg(32633).to_wkt())
    (folder / "gappy.tif").write_bytes(
        geotiff_bytes(shades[centreline_mask((height, width), pieces, 2.4)], georeference)
    )
    frame = Frame.of(georeference, shapely.box(0, 0, width, height), 2.4)
    result = Result("gappy", frame, ContourGraph(map(Stretch, pieces)), [], [])
    (folder / "gappy.gpkg").write_bytes(geopackage_bytes(layers_of(result)))
    return add_sheet(workspace, folder / "gappy.tif", Settings(), lines_path=folder / "gappy.gpkg")
