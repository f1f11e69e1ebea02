"""Holding labels out of training, and trying the old and the new model on them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely

from core.edits.erase import parts_inside
from core.extraction import Extraction, extract
from core.generated import as_scan
from core.labels.examples import Lesson
from core.review.pictures import LINE_RGB, paint_lines
from core.scans.reader import open_scan
from core.settings import Settings
from core.store.models import Figures, Verdict
from core.topology.errors import Inspector
from core.topology.graph import ContourGraph
from core.topology.parts import Stretch, places_of
from core.topology.polylines import Measured, single_linkage
from core.topology.scores import score
from core.tracing.skeleton import thin
from models.arrays import Array
from models.examples import centreline_mask
from models.prediction import Predictor

HELD_OUT_EVERY = 4
MARGIN_PX = 48
LONGEST_SIDE_PX = 2000
MOST_SHEETS_TRIED = 6
PICTURE_PX = 360
# With less true line than this in the held-out part, a difference between two models could be luck.
LEAST_STROKES = 600
NOTICEABLE_SHARE, NOTICEABLE_ERRORS = 0.01, 3


def hold_out(lessons: Sequence[Lesson]) -> tuple[list[Lesson], list[Lesson]]:
    """Every fourth sheet if there are that many, or else a strip of each with a quarter of its trusted lines."""
    if len(lessons) >= HELD_OUT_EVERY:
        held = lessons[HELD_OUT_EVERY - 1 :: HELD_OUT_EVERY]
        return [lesson for lesson in lessons if not any(lesson is other for other in held)], list(held)
    taught, tested = [], []
    for lesson in lessons:
        points = _trusted_points(lesson)
        if len(points) < LEAST_STROKES:
            taught.append(lesson)
            continue
        axis, bounds = int(np.ptp(points, axis=0).argmax()), list(lesson.area.bounds)
        bounds[axis] = float(np.quantile(points[:, axis], 1 - 1 / HELD_OUT_EVERY))
        strip = shapely.box(*bounds)
        taught.append(replace(lesson, area=lesson.area.difference(strip.buffer(4 * lesson.stroke_px))))
        tested.append(replace(lesson, area=lesson.area.intersection(strip)))
    return taught, tested


def try_models(lessons: Sequence[Lesson], *models: Predictor) -> tuple[list[Figures], Verdict, list[Array]]:
    """Return each model's figures, how the last compares with the first, and their lines side by side."""
    tallies: list[Counter[str]] = [Counter() for _ in models]
    pictures = []
    for lesson in lessons[:MOST_SHEETS_TRIED]:
        if not len(points := _trusted_points(lesson)):
            continue
        image, local = _cropped(lesson, points)
        settings = Settings(scale=lesson.scale, rules=lesson.yardstick.rules, neatline=_corners(image))
        with as_scan(image) as scan:
            results = [extract(scan, predict, settings) for predict in models]
        for tally, result in zip(tallies, results, strict=True):
            tally.update(_tally(local, result))
        pictures.append(_side_by_side(image, local, results))
    if not tallies[0]["true_px"]:
        return [], "unclear", []
    figures = [_figures(tally) for tally in tallies]
    return (
        figures,
        verdict(figures[0], figures[-1]) if tallies[0]["true_strokes"] >= LEAST_STROKES else "unclear",
        pictures,
    )


def verdict(old: Figures, new: Figures) -> Verdict:
    """Fewer errors count for nothing if lines were lost, or invented, to get them."""
    changes = (new.completeness - old.completeness, new.correctness - old.correctness)
    saved = old.errors + old.wrong_joins - new.errors - new.wrong_joins
    noticeable = max(NOTICEABLE_ERRORS, 0.1 * old.errors)
    if min(changes) < -NOTICEABLE_SHARE and sum(changes) < NOTICEABLE_SHARE:
        return "worse"
    if sum(changes) > 5 * NOTICEABLE_SHARE or saved >= noticeable:
        return "better"
    return "worse" if saved <= -noticeable else "better" if sum(changes) > NOTICEABLE_SHARE else "alike"


def _trusted_points(lesson: Lesson) -> Array:
    points = Measured([stretch.points for stretch in lesson.graph.stretches.values()]).every(lesson.stroke_px)[0]
    return points[shapely.contains_xy(lesson.area, points)]


def _corners(image: Array) -> list[tuple[float, float]]:
    return list(shapely.box(0, 0, image.shape[1], image.shape[0]).exterior.coords)


def _cropped(lesson: Lesson, points: Array) -> tuple[Array, Lesson]:
    """The scan round the trusted area, and the lesson in the pixels of that picture."""
    half_px, middle = LONGEST_SIDE_PX / lesson.scale / 2, points[len(points) // 2]
    least, most = points.min(axis=0), points.max(axis=0)
    low = (middle - half_px).clip(max=most - 2 * half_px).clip(min=least)
    with open_scan(lesson.scan_path) as scan:
        corner = np.maximum(low - MARGIN_PX, 0).astype(int)
        high = (most.clip(max=low + 2 * half_px) + MARGIN_PX).clip(max=(scan.width, scan.height))
        width, height = high.astype(int) - corner
        image = scan.read(corner[0], corner[1], width, height)
    inner = shapely.box(0, 0, width, height).buffer(-MARGIN_PX / 2)
    area = shapely.transform(lesson.area, lambda xy: xy - corner).intersection(inner)
    # Without heights, each true line counts as a level of its own.
    truth = ContourGraph(
        Stretch(line.points - corner, attributes={"elevation": line.attributes.get("elevation", index + 0.123)})
        for index, line in enumerate(lesson.graph.lines(lesson.graph.ids_near(np.array([corner, high]), 0)))
    )
    return image, replace(lesson, graph=truth, area=area)


def _tally(lesson: Lesson, result: Extraction) -> dict[str, float]:
    true, found = (ContourGraph(parts_inside(graph, lesson.area)) for graph in (lesson.graph, result.graph))
    if not true.stretches:
        return {}
    scores, yardstick = score(found, true), lesson.yardstick
    true_px, found_px = (sum(stretch.length_px for stretch in graph.stretches.values()) for graph in (true, found))
    true_ends = lesson.graph.positions(lesson.graph.free_ends())
    faults = places_of(list(Inspector(result.graph, replace(yardstick, edge=None, truth_ends=true_ends)).faults))
    faults = faults[shapely.contains_xy(lesson.area, faults)]
    groups = single_linkage(faults @ yardstick.to_metres.T, yardstick.rules.group_m)

    # Both are thinned and drawn 3 px wide, so that models which draw lines of different widths compare fairly.
    assert result.evidence is not None
    probability, scale = result.evidence.prediction.probability, result.evidence.scale
    lines = [stretch.points * scale for stretch in lesson.graph.stretches.values()]
    pen = cv2.getStructuringElement(cv2.MORPH_RECT, (3, 3))
    rows, columns = np.indices(probability.shape) + 0.5
    is_trusted = shapely.contains_xy(lesson.area, columns / scale, rows / scale)
    is_true = cv2.dilate(thin(centreline_mask(probability.shape, lines) > 127).view(np.uint8), pen) * is_trusted
    is_found = cv2.dilate(thin(probability > 127).view(np.uint8), pen) * is_trusted
    chances = is_found * (cv2.dilate(probability, pen) / 255)
    return {
        "errors": len(np.unique(groups)),
        "wrong_joins": scores["wrong_joins"] or 0,
        "true_px": true_px,
        "true_strokes": true_px / lesson.stroke_px,
        "found_px": found_px,
        "complete_px": scores["completeness"] * true_px,
        "correct_px": scores["correctness"] * found_px,
        "true_pixels": int(is_true.sum()),
        "found_pixels": int(is_found.sum()),
        "hit_pixels": int((is_true * is_found).sum()),
        "found_chances": chances.sum(),
        "hit_chances": (chances * is_true).sum(),
    }


def _figures(tally: Counter[str]) -> Figures:
    def share(part: str, *wholes: str) -> float:
        return tally[part] * len(wholes) / max(sum(tally[whole] for whole in wholes), 1)

    return Figures(
        errors=tally["errors"],
        wrong_joins=tally["wrong_joins"],
        completeness=share("complete_px", "true_px"),
        correctness=share("correct_px", "found_px"),
        dice=share("hit_chances", "found_chances", "true_pixels"),
        precision=share("hit_pixels", "found_pixels"),
        recall=share("hit_pixels", "true_pixels"),
        f1=share("hit_pixels", "found_pixels", "true_pixels"),
    )


def _side_by_side(image: Array, lesson: Lesson, results: list[Extraction]) -> Array:
    """Round the place where the two models' free ends crowd most."""
    ends = np.vstack([result.graph.positions(result.graph.free_ends()) for result in results])
    ends = np.vstack(
        [ends[shapely.contains_xy(lesson.area, ends)][:500], lesson.area.envelope.centroid.coords or [(0, 0)]]
    )
    middle = ends[(np.abs(ends[:, None] - ends).max(axis=2) < PICTURE_PX / 2).sum(axis=1).argmax()]
    left, top = corner = np.clip(
        middle - PICTURE_PX / 2, 0, np.maximum(np.array(image.shape[1::-1]) - PICTURE_PX, 0)
    ).astype(int)
    halves = []
    for result in results:
        half = cv2.resize(image[top : top + PICTURE_PX, left : left + PICTURE_PX], None, fx=1.5, fy=1.5)
        paint_lines(half, [(stretch.points - corner) * 1.5 for stretch in result.graph.stretches.values()], LINE_RGB, 1)
        halves.append(np.pad(half, ((0, 0), (4, 4), (0, 0)), constant_values=255))
    return np.hstack(halves)
