"""A close-up of an edit on its scan."""

from math import ceil

import cv2
import numpy as np

from core.edits.edit import Edit
from core.review.desk import Desk
from core.scans.display import read_view
from models.arrays import Array

SIDE_PX = 240
CONTEXT_STROKES = 34
# The map's colours, which stay apart for every kind of colour blindness.
LINE_RGB, DRAWN_RGB, ERASED_RGB = (0, 90, 255), (255, 214, 0), (230, 0, 126)


def paint_lines(picture: Array, lines: list[Array], colour: tuple[int, int, int], width_px: int) -> None:
    sixteenths = [((line - 0.5) * 16).astype(np.int32) for line in lines]
    cv2.polylines(picture, sixteenths, False, colour, width_px, cv2.LINE_AA, 4)


def picture_of(desk: Desk, edit: Edit) -> Array:
    bounds = np.reshape(edit.shape.bounds, (2, 2))
    span_px = max(1.3 * np.ptp(bounds, axis=0).max(), CONTEXT_STROKES * desk.frame.stroke_px)
    shrink = max(1, int(span_px / SIDE_PX))
    side = ceil(span_px / shrink)
    corner = (bounds.mean(axis=0) - side * shrink / 2).astype(int)
    view = read_view(desk.sheet.display_path, corner[0], corner[1], (side, side), shrink)
    picture = cv2.resize(view, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_CUBIC)
    zoom = SIDE_PX / (side * shrink)

    def paint(lines: list[Array], colour: tuple[int, int, int], width_px: int) -> None:
        paint_lines(picture, [(line - corner) * zoom for line in lines], colour, width_px)

    paint([desk.graph.stretches[key].points for key in desk.graph.ids_near(bounds, span_px)], LINE_RGB, 1)
    paint([stretch.points for stretch in edit.erased], ERASED_RGB, 2)
    added = [stretch.points for stretch in edit.drawn]
    circle = np.exp(np.linspace(0, 2j * np.pi, 20)).view(float).reshape(-1, 2) * 8 / zoom
    added += [np.array(mark.points) + (circle if mark.type != "area" else 0) for mark in edit.marked + edit.unmarked]
    paint(added, (0, 0, 0), 4)
    paint(added, DRAWN_RGB, 2)
    return picture
