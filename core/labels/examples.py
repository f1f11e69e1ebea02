"""Lessons: scans with lines, and the area in which those can be trusted. Training examples are cut from them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import shapely
from rasterio import Affine
from rasterio.features import rasterize

from core.labels.trust import trusted_area
from core.lines.reader import read_truth
from core.problems import BadFile
from core.review.desk import Desk
from core.scans.reader import SCAN_SUFFIXES, Scan, open_scan
from core.store.sheets import Sheet
from core.topology.errors import Rules, Yardstick
from core.topology.graph import ContourGraph
from core.topology.parts import Stretch
from core.topology.polylines import Measured
from core.tracing.segment import read_scaled
from core.tracing.skeleton import pixel_chains, thin
from core.tracing.smoothing import smooth
from core.tracing.strokes import stroke_under_lines
from core.tracing.survey import scale_for_lines
from models.arrays import Array
from models.examples import Example, example_from_lines
from models.methods import Method
from models.prediction import STRIDE_PX

# Chips overlap, so that every place is well inside some crop.
CHIP_STEP = 2 / 3
# Truth is taken to cover the ground between its lines, up to this far from them.
TRUTH_REACH_STROKES = 40


@dataclass
class Lesson:
    scan_path: Path
    graph: ContourGraph
    area: shapely.Geometry
    stroke_px: float
    scale: float
    yardstick: Yardstick
    knows_kinds: bool = False


def lesson_of_sheet(sheet: Sheet) -> Lesson:
    desk = Desk(sheet.workspace, sheet.id)
    stroke_px = desk.frame.stroke_px
    scale = desk.details.scale or scale_for_lines([line.points for line in desk.graph.lines()], stroke_px)
    return Lesson(sheet.source_path, desk.graph, trusted_area(desk), stroke_px, scale, desk.inspector.yardstick)


def lesson_of_pair(scan_path: Path, truth_path: Path, rules: Rules) -> Lesson:
    """The truth is a line layer, or a mask picture of the scan's size."""
    with open_scan(scan_path) as scan:
        is_mask, whole = truth_path.suffix.lower() in SCAN_SUFFIXES, shapely.box(0, 0, scan.width, scan.height)
        truth = _lines_of_mask(truth_path, scan) if is_mask else read_truth(truth_path, scan)
        lines = [line.points for line in truth.lines()]
        stroke_px = stroke_under_lines(scan, lines)
        yardstick = Yardstick(rules, scan.georeference.to_metres(np.array(whole.centroid.coords[0]), stroke_px))
    area = whole if is_mask else _coverage(truth, stroke_px).intersection(whole)
    knows_kinds = all(stretch.kind for stretch in truth.stretches.values())
    return Lesson(scan_path, truth, area, stroke_px, scale_for_lines(lines, stroke_px), yardstick, knows_kinds)


def _lines_of_mask(path: Path, scan: Scan) -> ContourGraph:
    """The lines are the rarer of its two tones."""
    with open_scan(path) as mask:
        if (mask.width, mask.height) != (scan.width, scan.height):
            raise BadFile(path, f"is a mask of another size than {scan.path.name}")
        grey = np.vstack([strip.max(axis=2) for _, strip in mask.strips()])
    is_light = grey > (int(grey.min()) + int(grey.max())) / 2
    is_line = is_light if is_light.mean() < 0.5 else ~is_light
    if not (lines := smooth(pixel_chains(thin(is_line)), cv2.blur(is_line.view(np.uint8) * 255, (3, 3)))):
        raise BadFile(path, "is a mask with no lines")
    return ContourGraph(map(Stretch, lines))


def _coverage(truth: ContourGraph, stroke_px: float) -> shapely.Geometry:
    """The triangles between nearby lines: beyond the last line, there may be contours nobody traced."""
    reach_px = TRUTH_REACH_STROKES * stroke_px
    points = Measured([stretch.points for stretch in truth.stretches.values()]).every(reach_px / 3)[0]
    triangles = shapely.get_parts(shapely.delaunay_triangles(shapely.multipoints(points)))
    between = shapely.coverage_union_all(triangles[shapely.length(triangles) < 5 * reach_px])
    along = shapely.buffer([s.shape.simplify(stroke_px) for s in truth.stretches.values()], 2 * stroke_px, quad_segs=1)
    return shapely.union_all([between, *along[~shapely.covers(between, along)]])


def cut_examples(lesson: Lesson, method: Method) -> Iterator[tuple[Affine, Example]]:
    """Each with the transform from its pixels to the scan's."""
    scale, side_px = lesson.scale, method.chip_px
    with open_scan(lesson.scan_path) as scan:
        for top, left in product(*(_chip_starts(side * scale, side_px) for side in (scan.height, scan.width))):
            corners = (np.array([left, top]) + np.array([[0], [side_px]])) / scale
            part = shapely.clip_by_rect(lesson.area, *corners.ravel())
            if not part.area:
                continue
            placement = Affine.translation(*corners[0]) @ Affine.scale(1 / scale)
            trust = rasterize([(part, 255)], (side_px, side_px), transform=placement, dtype="uint8")
            lines = lesson.graph.lines(lesson.graph.ids_near(corners, 2))
            polylines: list[Array] = [(line.points - corners[0]) * scale for line in lines]
            image = read_scaled(scan, scale, left, top, side_px, side_px)
            kinds = [line.kind for line in lines if lesson.knows_kinds]
            if trust.any():
                yield placement, example_from_lines(image, polylines, trust, kinds, method.line_px)


def _chip_starts(side_px: float, chip_px: int) -> list[int]:
    last = max(0, int(np.ceil((side_px - chip_px) / STRIDE_PX)) * STRIDE_PX)
    return [*range(0, last, int(CHIP_STEP * chip_px) // STRIDE_PX * STRIDE_PX), last]
