"""Labels as georeferenced chips, for other trainers."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from core.export.geotiff import geotiff_bytes
from core.files import write_whole
from core.labels.examples import cut_examples, lesson_of_sheet
from core.store.sheets import Sheet
from models.methods import Method


def write_chips(sheet: Sheet, folder: Path) -> int:
    """At the scan's resolution, with lines 3 px wide. Chips of labels that were since withdrawn go."""
    georeference, written = sheet.details().frame.georeference, set()
    for placement, example in cut_examples(replace(lesson_of_sheet(sheet), scale=1), Method("attention-paper")):
        name = f"{sheet.name}.{placement.c:.0f}_{placement.f:.0f}.tif"
        placed = georeference.for_grid(placement)
        mask, weight = ((raster > 127).view(np.uint8) for raster in (example.centreline, example.trust))
        for kind, raster in (("image", example.image), ("mask", mask), ("weight", weight)):
            write_whole(folder / kind / name, geotiff_bytes(raster, placed))
        written.add(name)
    for kind in ("image", "mask", "weight"):
        for path in folder.glob(f"{kind}/*.*_*.tif"):
            if path.stem.rpartition(".")[0] == sheet.name and path.name not in written:
                path.unlink()
    return len(written)
