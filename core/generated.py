"""Generated sheets as files and graphs: for the demo, for calibration and for benchmarks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from core.export.geotiff import geotiff_bytes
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


def truth_of(sheet: SyntheticSheet) -> ContourGraph:
    return ContourGraph(
        Stretch(contour.points, contour.kind, attributes={"elevation": contour.elevation})
        for contour in sheet.relief.contours
    )
