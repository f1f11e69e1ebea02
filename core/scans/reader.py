"""Any scan as 8-bit RGB, read by windows."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader
from rasterio.windows import Window

from core.problems import BadFile, Problem
from core.scans.georeference import Georeference
from core.scans.side_files import WORLD_SUFFIXES, georeference_in, read_side_file, side_file
from models.arrays import Array

SCAN_SUFFIXES = (".tif", ".tiff", ".jpg", ".jpeg", ".png", ".jp2", ".bmp", ".gif", ".webp")
# Plain pictures only: formats such as VRT can point at other files.
DRIVERS = ["GTiff", "JPEG", "PNG", "JP2OpenJPEG", "BMP", "GIF", "WEBP"]
# An A0 sheet at 600 dpi has 558 million pixels.
MOST_PIXELS = 600_000_000
LONGEST_SIDE_PX = 65_000
MOST_BANDS = 5
CACHE_BYTES = 512 << 20
STRIP_PX = 1024

warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)


def find_scans(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the scans directly inside the folders named."""
    scans = []
    for path in paths:
        if not path.is_dir():
            scans.append(path)
            continue
        inside = sorted(
            file for file in path.iterdir() if file.suffix.lower() in SCAN_SUFFIXES and not file.name.startswith(".")
        )
        if not inside:
            raise BadFile(path, f"holds no scans ({', '.join(SCAN_SUFFIXES)})")
        scans += inside
    return scans


@contextmanager
def open_scan(path: Path, crs: str | None = None) -> Iterator[Scan]:
    """`crs` takes the place of the file's own."""
    if not path.is_file():
        raise BadFile(path, "does not exist")
    with rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES):
        try:
            # No overviews: a file can name any other as the place where it keeps them.
            dataset = DatasetReader(path.resolve(), driver=DRIVERS, OVERVIEW_LEVEL="NONE")
        except RasterioError as error:
            cause = "is not a picture that can be read" if path.stat().st_size else "is empty"
            raise BadFile(path, cause) from error
        with dataset:
            if dataset.width * dataset.height > MOST_PIXELS or max(dataset.shape) > LONGEST_SIDE_PX:
                limit = f"{MOST_PIXELS // 10**6} million, or {LONGEST_SIDE_PX:,} on a side"
                raise BadFile(path, f"has {dataset.width:,} x {dataset.height:,} pixels, and the limit is {limit}")
            if not 0 < dataset.count <= MOST_BANDS or "complex" in dataset.dtypes[0]:
                raise BadFile(path, f"is not a scan: it has {dataset.count} bands of measurements")
            scan = Scan(path, dataset, crs)
            scan.read(scan.width - 1, scan.height - 1, 1, 1)  # a file that was cut short fails now, not at the end
            yield scan


class Scan:
    def __init__(self, path: Path, dataset: DatasetReader, crs: str | None) -> None:
        self.path, self.dataset = path, dataset
        self.width: int = dataset.width
        self.height: int = dataset.height
        self.georeference = self._georeference(crs)

    def _georeference(self, crs: str | None) -> Georeference:
        """What GDAL finds comes first, then a QGIS or an OziExplorer file. A .prj supplies a missing CRS."""
        try:
            found = georeference_in(self.dataset)
        except Problem as error:
            raise BadFile(self.path, "has control points that all lie in a row") from error
        if found is None and (beside := side_file(self.path, ".points", ".map", *WORLD_SUFFIXES)):
            found = read_side_file(beside)
        if found is None:
            if crs:
                raise BadFile(self.path, "has no coordinates, so a coordinate system alone cannot place it")
            return Georeference()
        if not crs and not found.crs_wkt and (projection := side_file(self.path, ".prj")):
            crs = projection.read_text("utf-8-sig", "replace")
        return found.in_crs(crs)

    def read(self, left: int, top: int, width: int, height: int) -> Array:
        """A window that starts on the scan. Past the right and bottom, the last pixels repeat."""
        window = Window(left, top, min(width, self.width - left), min(height, self.height - top))
        try:
            rgb = self._to_rgb(self.dataset.read(window=window))
        except RasterioError as error:
            raise BadFile(self.path, "is damaged or cut short") from error
        return cv2.copyMakeBorder(rgb, 0, height - window.height, 0, width - window.width, cv2.BORDER_REPLICATE)

    def strips(self, height_px: int = STRIP_PX) -> Iterator[tuple[int, Array]]:
        for top in range(0, self.height, height_px):
            yield top, self.read(0, top, self.width, min(height_px, self.height - top))

    def opaque(self, shape: tuple[int, int]) -> Array:
        """Where there is data, reduced to `shape`. A nodata value is ignored: it is often the ink's."""
        if MaskFlags.per_dataset not in self.dataset.mask_flag_enums[0]:
            return np.ones(shape, bool)
        return np.asarray(self.dataset.read_masks(1, out_shape=shape) > 0)

    def _to_rgb(self, bands: Array) -> Array:
        meanings = self.dataset.colorinterp
        if meanings[0] == ColorInterp.palette:
            return self._palette[bands[0]]
        if bands.dtype != np.uint8 or self._white != 255:
            bands = (
                np.nan_to_num(bands.astype(np.float32), nan=self._white).clip(0, self._white) * (255 / self._white)
                + 0.5
            )
            bands = bands.astype(np.uint8)
        rgb = cv2.merge(list(bands[:3]) if len(bands) >= 3 else [bands[0]] * 3)
        if meanings[-1] == ColorInterp.alpha and bands[-1].min() < 255:  # lay it on white paper
            return 255 - cv2.multiply(255 - rgb, cv2.merge([bands[-1]] * 3), scale=1 / 255)
        return rgb

    @cached_property
    def _palette(self) -> Array:
        colours = self.dataset.colormap(1)
        palette = np.zeros((np.iinfo(self.dataset.dtypes[0]).max + 1, 3), np.uint8)
        palette[list(colours)] = [colour[:3] for colour in colours.values()]
        return palette

    @cached_property
    def _white(self) -> float:
        """Deep files seldom say how many of their bits they use, so the brightest value decides."""
        if bits := self.dataset.tags(1, "IMAGE_STRUCTURE").get("NBITS"):
            return float(2 ** int(bits) - 1)
        if self.dataset.dtypes[0] == "uint8":
            return 255
        sample = self.dataset.read(1, out_shape=(min(self.height, 512), min(self.width, 512)), masked=True)
        brightest = float(np.nanmax(sample.filled(0)))
        return next((white for white in (1, 255, 1023, 4095, 65535) if brightest <= white), brightest)
