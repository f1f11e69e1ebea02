"""The demo sheet: a generated map, worn enough to leave errors of each type."""

from pathlib import Path

import numpy as np
import shapely
from pyproj import CRS
from rasterio import Affine

from core.export.formats import geopackage_bytes
from core.export.geotiff import geotiff_bytes
from core.export.layers import Result, layers_of
from core.frame import Frame
from core.generated import truth_of
from core.relief.clues import Clues
from core.relief.heights import find_heights
from core.scans.georeference import Georeference
from models.synthetic.sheet import draw_sheet
from models.synthetic.style import Style

SEED = 7
HEIGHT_PX, WIDTH_PX = 1100, 1600
INKS = {
    "relief": (0.72, 0.42, 0.2),
    "black": (0.15, 0.15, 0.17),
    "water": (0.15, 0.5, 0.8),
    "red": (0.85, 0.2, 0.2),
    "wood": (0.8, 0.92, 0.68),
    "lake": (0.75, 0.88, 0.97),
    "fill": (0.98, 0.88, 0.7),
}


def write_demo(folder: Path) -> tuple[Path, Path]:
    """Return the scan and its truth."""
    style = Style(
        paper=np.array([0.98, 0.96, 0.9], np.float32),
        inks={name: np.array(colour, np.float32) for name, colour in INKS.items()},
        stroke_px=2.0,
        index_stroke_px=3.5,
        spacing_px=9,
        clutter=0.6,
        own_ink_share=0.2,
        wear=0.6,
    )
    sheet = draw_sheet(SEED, (HEIGHT_PX, WIDTH_PX), style=style)
    georeference = Georeference.of(Affine(1, 0, 500_000, 0, -1, 5_500_000), CRS.from_epsg(32633).to_wkt())
    frame = Frame.of(georeference, shapely.box(0, 0, WIDTH_PX, HEIGHT_PX), style.stroke_px)
    scan_path, truth_path = folder / "demo.tif", folder / "demo.truth.gpkg"
    scan_path.write_bytes(geotiff_bytes(sheet.image, georeference))
    truth = truth_of(sheet)
    heights = find_heights(truth.lines(), [], Clues(), style.stroke_px)
    truth_path.write_bytes(geopackage_bytes(layers_of(Result("demo", frame, truth, [], [], heights))))
    return scan_path, truth_path
