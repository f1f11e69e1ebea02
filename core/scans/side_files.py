"""Georeferences in files beside a scan, which GDAL does not look for by itself."""

import csv
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import rasterio
from pyproj import CRS
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader

from core.problems import BadFile, Problem
from core.scans.crs import crs_named
from core.scans.georeference import Georeference
from core.scans.placing import fit_points, number_from

WORLD_SUFFIXES = (".tfw", ".tifw", ".tiffw", ".jgw", ".jpgw", ".jpegw", ".pgw", ".pngw", ".j2w", ".bpw", ".gfw", ".wld")
SIDE_SUFFIXES = (*WORLD_SUFFIXES, ".map", ".points", ".prj", ".xml")


def side_file(scan: Path, *suffixes: str) -> Path | None:
    names = [
        stem + ending
        for suffix in suffixes
        for stem in (scan.name, scan.stem)
        for ending in (suffix, suffix.upper(), suffix.title())
    ]
    return next((path for path in map(scan.with_name, names) if path.is_file()), None)


def side_files(scan: Path) -> list[Path]:
    return [path for suffix in (*SIDE_SUFFIXES, ".aux.xml") if (path := side_file(scan, suffix))]


def georeference_in(dataset: DatasetReader) -> Georeference | None:
    """Control points are fitted with an affine transform."""
    points, their_crs = dataset.gcps
    has_transform = not (dataset.transform.is_identity or dataset.transform.is_degenerate)
    if not has_transform and len(points) >= 3:
        coordinates = np.array([(point.x, point.y) for point in points])
        crs = CRS(their_crs.to_wkt(version="WKT2_2019")) if their_crs else None
        return fit_points([(point.col, point.row) for point in points], coordinates, crs).georeference
    if not has_transform:
        return None
    return Georeference.of(dataset.transform, dataset.crs.to_wkt(version="WKT2_2019") if dataset.crs else None)


def read_side_file(path: Path) -> Georeference:
    suffix = path.suffix.lower()
    if not path.is_file():
        raise BadFile(path, "does not exist")
    if suffix not in (".points", ".map", *WORLD_SUFFIXES):
        raise BadFile(path, "is not a world file, a QGIS .points file or an OziExplorer .map file")
    try:
        found = _qgis_points(path) if suffix == ".points" else _through_gdal(path)
    except Problem as problem:
        raise Problem(f"{path.name}: {problem}") from problem
    except RasterioError, ValueError, LookupError, csv.Error:
        found = None
    if found is None:
        raise BadFile(path, "holds no usable georeference")
    return found


def _qgis_points(path: Path) -> Georeference:
    lines = path.read_text("utf-8-sig", "replace").splitlines()
    named = next((line.removeprefix("#CRS:").strip() for line in lines if line.startswith("#CRS:")), "")
    rows = "\n".join(line for line in lines if line.strip() and not line.startswith("#"))
    table = pd.read_csv(StringIO(rows), sep=None, engine="python", dtype=str).dropna(how="all")
    table = table.rename(columns=lambda name: name.strip().lower().replace("source", "pixel"))
    table = table[table["enable"].str.strip() != "0"] if "enable" in table else table
    pixels, coordinates = (
        table[[f"{name}x", f"{name}y"]].fillna("").map(number_from).to_numpy(float) for name in ("pixel", "map")
    )
    # QGIS lays a picture out with y = -row.
    return fit_points(pixels * (1, -1), coordinates, crs_named(named) if named else None).georeference


def _through_gdal(path: Path) -> Georeference | None:
    """Let GDAL read a copy beside a blank picture: a .map file could name any file at all as its image."""
    with TemporaryDirectory() as folder:
        blank, is_ozi = Path(folder, "blank.tif"), path.suffix.lower() == ".map"
        rasterio.open(blank, "w", "GTiff", 1, 1, 1, dtype="uint8").close()
        lines, copy = path.read_bytes().splitlines(), blank.with_suffix(".map" if is_ozi else ".wld")
        if is_ozi:
            lines[2] = blank.name.encode()
        copy.write_bytes(b"\n".join(lines))
        with rasterio.open(copy if is_ozi else blank, driver="MAP" if is_ozi else "GTiff") as dataset:
            return georeference_in(dataset)
