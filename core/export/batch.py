"""Scans straight to GeoPackages, with no workspace."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from core.export.formats import geopackage_bytes
from core.export.geotiff import probability_bytes
from core.export.layers import Result, layers_of
from core.extraction import ModelFile, extract
from core.files import check_writable, free_names, write_whole
from core.frame import Frame
from core.jobs.fingerprint import fingerprint_of
from core.lines.reader import FRAME_KEY
from core.problems import BadFile
from core.progress import Progress, unreported
from core.relief.heights import find_heights
from core.scans.reader import open_scan
from core.settings import Settings
from core.store.invites import AUTOMATIC_AUTHOR
from core.topology.errors import Inspector

FINGERPRINT_KEY = "contourdesk_fingerprint"


def output_paths(names: Sequence[str], out: Path, suffix: str, file_suffixes: Sequence[str]) -> list[Path]:
    """`out` is a file for one sheet, or else a folder."""
    if out.suffix.lower() in file_suffixes:
        if len(names) > 1:
            raise BadFile(out, f"can hold one sheet, not {len(names)}: give a folder as --out")
        return [out]
    if out.is_file():
        raise BadFile(out, f"is neither a folder nor a file of these types: {', '.join(file_suffixes)}")
    return [out / f"{stem}{suffix}" for stem in free_names(names)]


@dataclass
class ExtractToFile:
    """`rasters` may name "probability" and "mask", which go beside `out`."""

    scan: Path
    out: Path
    model: ModelFile
    settings: Settings
    rasters: Sequence[str] = ()

    def is_done(self) -> bool:
        try:
            recorded = pyogrio.read_info(self.out, "contours")["dataset_metadata"] or {}
        except DataSourceError, DataLayerError:
            return False
        return bool(recorded.get(FINGERPRINT_KEY) == self._fingerprint())

    def check(self) -> None:
        for path in (self.out, *map(self._raster_path, self.rasters)):
            check_writable(path, [self.scan, *filter(None, [self.settings.sheet_index])])

    def compute(self, progress: Progress = unreported) -> tuple[dict[Path, bytes], int]:
        """Return the files to write, and the number of errors."""
        settings = self.settings
        with open_scan(self.scan, settings.scan_crs) as scan:
            found = extract(scan, self.model.predictor(settings.device), settings, progress)
            frame = Frame.of(scan.georeference, found.edge, found.stroke_px)
        progress(0.92, "Spreading heights")
        graph, now = found.graph, datetime.now(UTC)
        heights = find_heights(
            graph.lines(), graph.marks, found.clues, found.stroke_px, settings.interval, settings.unit
        )
        errors = Inspector(graph, frame.yardstick(settings.rules)).errors()
        edits = [(edit, AUTOMATIC_AUTHOR, now) for edit in found.repairs]
        layers = layers_of(Result(self.scan.stem, frame, graph, errors, edits, heights))
        assert found.evidence is not None
        files = {
            self._raster_path(name): probability_bytes(found.evidence, frame, name == "mask") for name in self.rasters
        }
        # Last, so that a GeoPackage that is there means that its rasters are.
        metadata = {FRAME_KEY: frame.model_dump_json(), FINGERPRINT_KEY: self._fingerprint()}
        return files | {self.out: geopackage_bytes(layers, metadata)}, len(errors)

    def store(self, computed: tuple[dict[Path, bytes], int]) -> str:
        files, error_count = computed
        for path, content in files.items():
            write_whole(path, content)
        return f"{self.out}: {error_count:,} errors left"

    def _raster_path(self, name: str) -> Path:
        return self.out.with_suffix(f".{name}.tif")

    def _fingerprint(self) -> str:
        return fingerprint_of(self.scan, [], self.settings, self.model, *self.rasters)
