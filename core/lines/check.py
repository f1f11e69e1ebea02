"""The errors of any line layer."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from rasterio import Affine

from core.frame import Frame
from core.lines.reader import LineLayer, read_line_layer, read_truth
from core.problems import BadFile
from core.scans.georeference import ASSUMED_STROKE_M, Georeference
from core.scans.neatline import find_neatline
from core.scans.reader import Scan, open_scan
from core.settings import Settings
from core.topology.errors import Error, Inspector
from core.topology.graph import ContourGraph
from core.topology.scores import score
from core.tracing.strokes import stroke_under_lines


@dataclass
class Report:
    figures: dict[str, Any]
    errors: list[Error]
    georeference: Georeference
    caveats: list[str] = field(default_factory=list)


def check_lines(path: Path, truth_path: Path | None, scan_path: Path | None, settings: Settings) -> Report:
    layer, truth, caveats = read_line_layer(path, settings.allow_ballpark), None, []
    if scan_path:
        with open_scan(scan_path) as scan:
            graph = layer.graph_over(scan)
            frame = frame_of_lines(scan, layer, graph)
            truth = read_truth(truth_path, scan, settings.allow_ballpark) if truth_path else None
    else:
        frame = layer.frame or frame_without_scan(layer)
        graph = layer.graph(frame.georeference)
        truth = _truth_near(truth_path, frame, settings.allow_ballpark) if truth_path else None
        caveats.append("Without --scan the map has no edge, so ends at its border count too.")
    if not frame.is_scale_known:
        guess = (
            f"a contour counts as {ASSUMED_STROKE_M} m wide"
            if scan_path or layer.frame
            else "one unit counts as a metre"
        )
        caveats.append(f"There is no coordinate system, so {guess}.")

    yardstick = frame.yardstick(settings.rules, truth)
    inspector = Inspector(graph, yardstick if scan_path else replace(yardstick, edge=None))
    figures = inspector.counts() | (score(graph, truth, frame.edge if scan_path else None) if truth else {})
    return Report(figures, inspector.errors(), frame.georeference, caveats)


def frame_of_lines(scan: Scan, layer: LineLayer, graph: ContourGraph) -> Frame:
    if layer.frame and layer.frame.georeference == scan.georeference:
        return layer.frame
    lines = [line.points for line in graph.lines()]
    stroke_px = stroke_under_lines(scan, lines)
    return Frame.of(scan.georeference, find_neatline(scan, lines, stroke_px), stroke_px)


def frame_without_scan(layer: LineLayer) -> Frame:
    """Pretend that the lines lie on a scan whose pixels are a metre wide."""
    left, bottom, right, top = np.nan_to_num(layer.lines.total_bounds)
    crs_wkt = layer.lines.crs.to_wkt() if layer.lines.crs else None
    probe = 1e-5 if layer.lines.crs and layer.lines.crs.is_geographic else 1
    metres = Georeference.of(Affine(probe, 0, left, 0, -probe, top), crs_wkt).ground_matrix(np.zeros(2))
    pixel = probe if metres is None else probe / np.hypot(*metres[:, 1])
    extent = shapely.box(0, 0, (right - left) / pixel + 1, (top - bottom) / pixel + 1)
    return Frame.of(Georeference.of(Affine(pixel, 0, left, 0, -pixel, top), crs_wkt), extent, ASSUMED_STROKE_M)


def _truth_near(path: Path, frame: Frame, allow_ballpark: bool) -> ContourGraph:
    truth = read_line_layer(path, allow_ballpark).graph(frame.georeference)
    if not truth.ids_near(np.array(frame.neatline), 0):
        raise BadFile(path, "has no lines where the checked lines are")
    return truth
