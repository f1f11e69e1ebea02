"""A tiled copy of a scan for the screen, and pictures cut from it."""

from pathlib import Path

import cv2
import numpy as np
import rasterio
from rasterio.enums import Resampling
from rasterio.windows import Window

from core.scans.reader import Scan
from models.arrays import Array

DISPLAY_FILE, THUMBNAIL_FILE = "display.tif", "thumbnail.jpg"
TILE_PX, THUMBNAIL_PX = 512, 480
DESK_GREY = 232


def display_files(scan: Scan) -> dict[str, bytes]:
    profile = {"driver": "GTiff", "count": 3, "dtype": "uint8", "tiled": True, "interleave": "pixel"}
    # RGB, not YCbCr, whose halved colour resolution washes out thin lines.
    packing = {"compress": "jpeg", "jpeg_quality": 88, "photometric": "rgb", "bigtiff": "if_safer"}
    with rasterio.MemoryFile() as memory:
        with memory.open(width=scan.width, height=scan.height, **profile, **packing) as copy:
            for top, strip in scan.strips():
                copy.write(np.moveaxis(strip, 2, 0), window=Window(0, top, scan.width, len(strip)))
            factors = [2**level for level in range(1, 9) if max(scan.width, scan.height) >> level >= 200]
            copy.build_overviews(factors, Resampling.average)
        with memory.open() as copy:
            shape = [max(1, round(side * THUMBNAIL_PX / max(copy.shape))) for side in copy.shape]
            thumbnail = cv2.merge(list(copy.read(out_shape=(3, *shape), resampling=Resampling.average)))
        return {DISPLAY_FILE: bytes(memory.getbuffer()), THUMBNAIL_FILE: as_jpeg(thumbnail)}


def read_view(path: Path, left: int, top: int, shape: tuple[int, int], shrink: int = 1) -> Array:
    """A picture of `shape` whose pixels each cover `shrink` of the scan's, grey beyond the scan."""
    view = np.full((*shape, 3), DESK_GREY, np.uint8)
    with rasterio.open(path) as copy:
        x0, y0 = max(left, 0), max(top, 0)
        columns = (min(left + shape[1] * shrink, copy.width) - x0) // shrink
        rows = (min(top + shape[0] * shrink, copy.height) - y0) // shrink
        if rows > 0 and columns > 0:
            bands = copy.read(window=Window(x0, y0, columns * shrink, rows * shrink), out_shape=(3, rows, columns))
            view[(y0 - top) // shrink :, (x0 - left) // shrink :][:rows, :columns] = np.moveaxis(bands, 0, 2)
    return view


def as_jpeg(rgb: Array) -> bytes:
    options = [cv2.IMWRITE_JPEG_QUALITY, 90, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), options)[1].tobytes()
