"""Training examples cut from a scan, where its lines can be trusted."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import shapely
from rasterio import Affine
from rasterio.features import rasterize

from core.labels.trust import trusted_area
from core.lines.reader import read_truth
from core.review.desk import Desk
from core.scans.reader import Scan, open_scan
from core.store.sheets import Sheet
from core.topology.graph import ContourGraph
from core.topology.polylines import Measured
from core.tracing.segment import read_scaled
from core.tracing.survey import survey
from models.examples import CHIP_PX, Example, example_from_lines
from models.prediction import STRIDE_PX, Predictor

# Chips overlap, so that every place is well inside some crop.
CHIP_STEP_PX = 256
# Truth is taken to cover the ground between its lines, up to this far from them.
TRUTH_REACH_STROKES = 40


def examples_of_sheet(sheet: Sheet, predict: Predictor) -> list[Example]:
    desk = Desk(sheet.workspace, sheet.id)
    area = trusted_area(desk)
    if not area.area:
        return []
    with open_scan(sheet.source_path) as scan:
        scale = desk.details.scale or survey(scan, predict).scale
        return list(cut_examples(scan, scale, desk.graph, area, knows_kinds=False))


def examples_of_pair(scan_path: Path, truth_path: Path, predict: Predictor) -> list[Example]:
    with open_scan(scan_path) as scan:
        truth, found = read_truth(truth_path, scan.georeference, scan.width, scan.height), survey(scan, predict)
        knows_kinds = all(stretch.kind for stretch in truth.stretches.values())
        return list(cut_examples(scan, found.scale, truth, _coverage(truth, found.stroke_px), knows_kinds))


def _coverage(truth: ContourGraph, stroke_px: float) -> shapely.Geometry:
    """The triangles between nearby lines: beyond the last line, there may be contours nobody traced."""
    reach_px = TRUTH_REACH_STROKES * stroke_px
    points = Measured([stretch.points for stretch in truth.stretches.values()]).every(reach_px / 3)[0]
    triangles = shapely.get_parts(shapely.delaunay_triangles(shapely.multipoints(points)))
    between = shapely.coverage_union_all(triangles[shapely.length(triangles) < 5 * reach_px])
    along = shapely.buffer([s.shape.simplify(stroke_px) for s in truth.stretches.values()], 2 * stroke_px, quad_segs=1)
    return shapely.union_all([between, *along[~shapely.covers(between, along)]])


def cut_examples(
    scan: Scan, scale: float, graph: ContourGraph, area: shapely.Geometry, knows_kinds: bool
) -> Iterator[Example]:
    area = area.intersection(shapely.box(0, 0, scan.width, scan.height))
    for top, left in product(_chip_starts(scan.height * scale), _chip_starts(scan.width * scale)):
        corners = (np.array([left, top]) + np.array([[0], [CHIP_PX]])) / scale
        part = shapely.clip_by_rect(area, *corners.ravel())
        if not part.area:
            continue
        placement = Affine.translation(*corners[0]) @ Affine.scale(1 / scale)
        trust = rasterize([(part, 255)], (CHIP_PX, CHIP_PX), transform=placement, dtype="uint8")
        lines = graph.lines(graph.ids_near(corners, 2))
        yield example_from_lines(
            read_scaled(scan, scale, left, top, CHIP_PX, CHIP_PX),
            [(line.points - corners[0]) * scale for line in lines],
            trust,
            [line.kind for line in lines] if knows_kinds else (),
        )


def _chip_starts(side_px: float) -> list[int]:
    last = max(0, int(np.ceil((side_px - CHIP_PX) / STRIDE_PX)) * STRIDE_PX)
    return [*range(0, last, CHIP_STEP_PX), last]
