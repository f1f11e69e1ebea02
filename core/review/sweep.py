"""Going over a sheet screen by screen, for what raises no error: missed contours and false ones."""

from math import ceil
from typing import NamedTuple

import cv2
import numpy as np
import shapely

from core.frame import Frame
from core.problems import Refused
from core.review.desk import Desk
from core.review.inkwell import ink_window
from core.store.sheets import Sheet
from models.arrays import Array, resample, true_runs, values_at
from models.examples import centreline_mask

# About what a laptop shows with strokes two or three pixels wide.
SCREEN_STROKES = (380, 230)
LEAST_MISSED_STROKES = 9
LEAST_BARE_STROKES = 7


class Doubts(NamedTuple):
    ink_without_line: list[Array]  # outlines
    lines_without_ink: list[Array]


def screens(frame: Frame) -> list[shapely.Polygon]:
    """Boxes that cover the map, in the order that an ox would plough them."""
    left, top, right, bottom = frame.edge.bounds
    xs, ys = (
        np.linspace(start, stop, ceil((stop - start) / (strokes * frame.stroke_px)) + 1)
        for start, stop, strokes in zip((left, top), (right, bottom), SCREEN_STROKES, strict=True)
    )
    boxes = [
        shapely.box(xs[column], ys[row], xs[column + 1], ys[row + 1])
        for row in range(len(ys) - 1)
        for column in range(len(xs) - 1)[:: -1 if row % 2 else 1]
    ]
    return [box for box in boxes if box.intersects(frame.edge)]


def reviewed_screens(sheet: Sheet) -> list[int]:
    query = "SELECT screen FROM reviewed_screens WHERE extraction_id = ?"
    return [row[0] for row in sheet.workspace.rows(query, sheet.extraction_id)]


def set_reviewed(desk: Desk, screen: int, is_reviewed: bool, author: str) -> None:
    if screen >= len(screens(desk.frame)):
        raise Refused("The sheet has no such screen.")
    marking = "INSERT OR IGNORE INTO reviewed_screens VALUES (?, ?)"
    unmarking = "DELETE FROM reviewed_screens WHERE extraction_id = ? AND screen = ?"
    desk.sheet.workspace.write(marking if is_reviewed else unmarking, desk.sheet.extraction_id, screen)
    desk.note_activity(author)


def reviewed_area(sheet: Sheet, frame: Frame) -> shapely.Geometry:
    boxes = screens(frame)
    return shapely.union_all([boxes[screen] for screen in reviewed_screens(sheet)])


def find_doubts(desk: Desk, box: shapely.Polygon) -> Doubts:
    stroke_px = desk.frame.stroke_px
    window = ink_window(desk, np.reshape(box.bounds, (2, 2)), 2 * stroke_px)
    is_explained = centreline_mask(window.ink.shape, window.lines, 2.5 * stroke_px + 2) > 0
    is_missed = (window.ink > 0.5) & ~is_explained
    outlines = [
        outline[:, 0] + 0.5 + window.corner
        for outline in cv2.findContours(is_missed.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        if max(cv2.boundingRect(outline)[2:]) > LEAST_MISSED_STROKES * stroke_px
    ]

    is_inked = cv2.dilate(window.darkness.astype(np.float32), np.ones((3, 3), np.uint8)) > 0.3
    bare = []
    for line in window.lines:
        points = resample(line, stroke_px)
        is_in_view = ((points > 0) & (points < is_inked.shape[::-1])).all(axis=1)
        runs = true_runs(is_in_view & ~values_at(is_inked, points))
        bare += [points[run] + window.corner for run in runs if run.stop - run.start > LEAST_BARE_STROKES]
    return Doubts([outline for outline in outlines if shapely.contains_xy(desk.frame.edge, *outline[0])], bare)
