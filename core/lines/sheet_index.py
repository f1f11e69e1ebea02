"""A sheet index: the polygons that split a mosaic into sheets, each with its own interval."""

from pathlib import Path

import numpy as np
import shapely

from core.lines.fields import numbers_in, unit_named
from core.lines.reader import in_pixels, read_features
from core.problems import BadFile
from core.relief.clues import Zone
from core.scans.reader import Scan


def read_zones(path: Path, scan: Scan, allow_ballpark: bool) -> list[Zone]:
    """The fields `interval` and `unit` are used where they are filled in."""
    table = read_features(path, "Polygon")[0].rename(columns=str.lower).reset_index(drop=True)
    intervals = numbers_in(path, table["interval"]) if "interval" in table else np.full(len(table), np.nan)
    units = table["unit"].map(unit_named) if "unit" in table else [None] * len(table)
    outlines = in_pixels(path, table, scan.georeference, allow_ballpark)
    zones = [
        Zone(
            outline=outline.exterior.coords[:],
            interval=interval if interval > 0 else None,
            unit=unit if isinstance(unit, str) else None,
        )
        for outline, interval, unit in zip(outlines, intervals, units, strict=True)
        if isinstance(outline, shapely.Polygon) and outline.intersects(shapely.box(0, 0, scan.width, scan.height))
    ]
    if not zones:
        raise BadFile(path, "has no polygon over the scan")
    return zones
