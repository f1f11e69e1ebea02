"""Generated sheets as files and graphs: for the demo, for calibration and for benchmarks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import shapely
from pyproj import CRS
from rasterio import Affine

from core.export.formats import geopackage_bytes
from core.export.geotiff import geotiff_bytes
from core.export.layers import Result, layers_of
from core.frame import Frame
from core.relief.heights import Heights, given_heights
from core.scans.georeference import Georeference
from core.scans.reader import Scan, open_scan
from core.topology.graph import ContourGraph
from core.topology.parts import Stretch
from models.arrays import Array
from models.synthetic.sheet import SyntheticSheet


@contextmanager
def as_scan(image: Array) -> Iterator[Scan]:
    with TemporaryDirectory() as folder:
        Path(folder, "generated.tif").write_bytes(geotiff_bytes(image))
        with open_scan(Path(folder, "generated.tif")) as scan:
            yield scan


def write_sheet(path: Path, sheet: SyntheticSheet) -> tuple[Path, Path]:
    """At a metre a pixel. Return the scan and its truth."""
    georeference = Georeference.of(Affine(1, 0, 500_000, 0, -1, 5_500_000), CRS.from_epsg(32633).to_wkt())
    frame = Frame.of(georeference, shapely.box(0, 0, *sheet.image.shape[1::-1]), sheet.style.stroke_px)
    truth, truth_path = truth_of(sheet), path.with_suffix(".truth.gpkg")
    heights = Heights(given_heights(truth.lines(), [], frame.stroke_px, None)[0])
    path.write_bytes(geotiff_bytes(sheet.image, georeference))
    truth_path.write_bytes(geopackage_bytes(layers_of(Result(path.stem, frame, truth, [], [], heights))))
    return path, truth_path


def truth_of(sheet: SyntheticSheet) -> ContourGraph:
    return ContourGraph(
        Stretch(contour.points, contour.kind, attributes={"elevation": contour.elevation})
        for contour in sheet.relief.contours
    )
