"""The slow part of adding a sheet. It touches no workspace, so it can run anywhere."""

import json
from dataclasses import dataclass
from pathlib import Path

from core.edits.edit import Edit
from core.export.geotiff import geotiff_bytes
from core.extraction import Extraction, ModelFile, extract, map_edge, zones_of
from core.frame import Frame
from core.labels.doubt import doubtful_places
from core.lines.check import frame_of_lines
from core.lines.reader import read_line_layer, read_truth
from core.progress import Progress, part_of
from core.relief.clues import Clues
from core.scans.display import display_files
from core.scans.georeference import Georeference
from core.scans.reader import Scan, open_scan
from core.settings import Settings
from core.store.records import stretch_record
from core.store.sheets import TRUTH_FILE, ExtractionDetails
from core.topology.errors import Inspector
from core.topology.graph import ContourGraph, Delta
from core.topology.scores import score


@dataclass
class PreparedLines:
    details: ExtractionDetails
    contents: Delta
    repairs: list[Edit]
    files: dict[str, bytes]


@dataclass
class PreparedSheet:
    width: int
    height: int
    lines: PreparedLines
    files: dict[str, bytes]


def prepare_sheet(
    scan_path: Path,
    model: ModelFile,
    settings: Settings,
    truth_path: Path | None,
    lines_path: Path | None,
    progress: Progress,
) -> PreparedSheet:
    with open_scan(scan_path, settings.scan_crs) as scan:
        truth = read_truth(truth_path, scan, settings.allow_ballpark) if truth_path else None
        if lines_path:
            extraction = _imported(scan, lines_path, settings)
        else:
            extraction = extract(scan, model.predictor(settings.device), settings, part_of(progress, 0, 0.85))
        progress(0.85, "Preparing the map")
        files = display_files(scan)
        if truth:
            files[TRUTH_FILE] = json.dumps([stretch_record(stretch) for stretch in truth.stretches.values()]).encode()
        return PreparedSheet(
            scan.width, scan.height, prepare_lines(extraction, scan.georeference, settings, truth), files
        )


def prepare_lines(
    extraction: Extraction, georeference: Georeference, settings: Settings, truth: ContourGraph | None
) -> PreparedLines:
    frame, graph, evidence = (
        Frame.of(georeference, extraction.edge, extraction.stroke_px),
        extraction.graph,
        extraction.evidence,
    )
    details = ExtractionDetails(
        settings=settings.model_copy(update={"sheet_index": None}),
        frame=frame,
        scale=evidence.scale if evidence else None,
        clues=extraction.clues,
        doubts=doubtful_places(evidence, frame.edge) if evidence else [],
        first_counts=Inspector(graph, frame.yardstick(settings.rules, truth)).counts(),
        first_scores=score(graph, truth, frame.edge) if truth else {},
    )
    packing = {"compress": "zstd", "zstd_level": 1, "interleave": "band"}
    rasters = evidence.prediction._asdict() if evidence else {}
    files = {f"{name}.tif": geotiff_bytes(raster, None, None, **packing) for name, raster in rasters.items()}
    return PreparedLines(details, Delta(added=graph.stretches, marked=graph.marks), extraction.repairs, files)


def _imported(scan: Scan, lines_path: Path, settings: Settings) -> Extraction:
    layer = read_line_layer(lines_path, settings.allow_ballpark)
    graph = layer.graph_over(scan)
    frame = frame_of_lines(scan, layer, graph)
    edge = map_edge(scan, settings, [], 0) if settings.neatline else frame.edge
    return Extraction(graph, edge, frame.stroke_px, clues=Clues(zones=zones_of(scan, settings)))
