"""Scans straight to GeoPackages, with no workspace."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from core.export.geopackage import AUTOMATIC_AUTHOR, Result, write_geopackage
from core.export.geotiff import write_probability
from core.extraction import extract
from core.files import check_writable, free_name
from core.frame import Frame
from core.problems import BadFile
from core.progress import Progress
from core.scans.reader import open_scan
from core.settings import Settings
from core.topology.errors import Inspector
from models.prediction import Predictor


def output_paths(names: Sequence[str], out: Path) -> list[Path]:
    """`out` is a .gpkg for one sheet, or else a folder."""
    if out.suffix.lower() == ".gpkg":
        if len(names) > 1:
            raise BadFile(out, f"can hold one sheet, not {len(names)}: give a folder as --out")
        return [out]
    if out.is_file():
        raise BadFile(out, "is neither a .gpkg file nor a folder")
    stems: list[str] = []
    for name in names:
        stems.append(free_name(name, stems))
    return [out / f"{stem}.gpkg" for stem in stems]


def extract_to_file(
    scan_path: Path, out: Path, predict: Predictor, settings: Settings, rasters: Sequence[str], progress: Progress
) -> dict[str, int]:
    """`rasters` may name "probability" and "mask", which go beside `out`. Return the error counts."""
    raster_paths = {name: out.with_suffix(f".{name}.tif") for name in rasters}
    with open_scan(scan_path) as scan:
        for path in (out, *raster_paths.values()):
            check_writable(path, [scan_path])
        extraction = extract(scan, predict, settings, progress)
        frame = Frame.of(scan.georeference, extraction.edge, extraction.stroke_px)
    progress(0.95, "Writing")
    inspector, now = Inspector(extraction.graph, frame.yardstick(settings.rules)), datetime.now(UTC)
    edits = [(edit, AUTOMATIC_AUTHOR, now) for edit in extraction.repairs]
    write_geopackage(out, Result(scan_path.stem, frame, extraction.graph, inspector.errors(), edits))
    for name, path in raster_paths.items():
        assert extraction.evidence is not None
        write_probability(path, extraction.evidence, frame, as_mask=name == "mask")
    return inspector.counts()
