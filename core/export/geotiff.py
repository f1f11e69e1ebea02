"""Rasters for other programs. They are made in memory, because GDAL can fail to report a full disk."""

from typing import Any

import numpy as np
from rasterio import Affine, MemoryFile
from rasterio.features import rasterize

from core.frame import Frame
from core.scans.georeference import Georeference
from core.tracing.evidence import Evidence
from models.arrays import Array


def geotiff_bytes(
    image: Array, georeference: Georeference | None = None, unit: str | None = None, **profile: Any
) -> bytes:
    bands = np.moveaxis(np.atleast_3d(image), 2, 0)
    profile = {"compress": "deflate", "zlevel": 1, "tiled": True, "bigtiff": "if_safer"} | profile
    if georeference:
        profile |= {"crs": georeference.crs_wkt, "transform": georeference.transform}
    with MemoryFile() as memory:
        with memory.open("GTiff", image.shape[1], image.shape[0], len(bands), dtype=image.dtype, **profile) as file:
            file.write(bands)
            if unit:
                file.units = (unit,)
        return bytes(memory.read())


def probability_bytes(evidence: Evidence, frame: Frame, as_mask: bool) -> bytes:
    """At the working scale, and zero outside the neatline: 0 to 255, or as a mask 0 and 1."""
    probability, georeference = evidence.prediction.probability, frame.georeference
    to_pixels = Affine.scale(1 / evidence.scale)
    probability = probability * rasterize([frame.edge], probability.shape, transform=to_pixels, dtype="uint8")
    placed = georeference.for_grid(to_pixels)
    return geotiff_bytes((probability > 127).view(np.uint8) if as_mask else probability, placed)
