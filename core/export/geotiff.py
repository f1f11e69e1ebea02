"""Rasters for other programs."""

from pathlib import Path

import numpy as np
import rasterio
from rasterio import Affine
from rasterio.features import rasterize

from core.files import written_whole
from core.frame import Frame
from core.scans.georeference import Georeference
from core.tracing.evidence import Evidence
from models.arrays import Array


def write_geotiff(path: Path, image: Array, georeference: Georeference) -> None:
    bands = np.moveaxis(np.atleast_3d(image), 2, 0)
    with rasterio.open(
        path,
        "w",
        "GTiff",
        image.shape[1],
        image.shape[0],
        len(bands),
        dtype=image.dtype,
        crs=georeference.crs_wkt,
        transform=georeference.transform,
        compress="deflate",
        zlevel=1,
        tiled=True,
        bigtiff="if_safer",
    ) as file:
        file.write(bands)


def write_probability(path: Path, evidence: Evidence, frame: Frame, as_mask: bool) -> None:
    """At the working scale, and zero outside the neatline: 0 to 255, or as a mask 0 and 1."""
    probability, georeference = evidence.prediction.probability, frame.georeference
    to_pixels = Affine.scale(1 / evidence.scale)
    probability = probability * rasterize([frame.edge], probability.shape, transform=to_pixels, dtype="uint8")
    placed = Georeference.of(georeference.transform @ to_pixels, georeference.crs_wkt)
    with written_whole(path) as scratch:
        write_geotiff(scratch, (probability > 127).view(np.uint8) if as_mask else probability, placed)
