"""Entering heights. They are marks at places, so they outlast edits and new extractions."""

import numpy as np
import shapely

from core.edits.edit import Edit
from core.edits.gesture import Gesture
from core.edits.picking import line_near, pick_line
from core.problems import Refused
from core.relief.heights import MARK_REACH_STROKES
from core.repair.site import Site
from core.topology.parts import Line, Mark


def enter_height(site: Site, gesture: Gesture) -> Edit:
    """With no value, the line's entered height is taken off."""
    hit = pick_line(site.graph, gesture.points[0], gesture.reach_px)
    marks = () if gesture.value is None else (Mark.at(hit.point, "height", gesture.value),)
    return _replacing("height", _heights_on(site, {hit.line}), marks)


def enter_spot(site: Site, gesture: Gesture) -> Edit:
    """It replaces a spot height at the same place; with no value, it only takes that off."""
    spot = shapely.points(gesture.points[0])
    old = tuple(mark for mark in site.graph.marks if mark.type == "spot" and mark.shape.dwithin(spot, gesture.reach_px))
    return _replacing(
        "spot", old, () if gesture.value is None else (Mark.at(gesture.points[0], "spot", gesture.value),)
    )


def number_slope(site: Site, gesture: Gesture) -> Edit:
    """The first line crossed gets the value, and each next one a step more. An intermediate contour is half a step."""
    if gesture.value is None or not gesture.step or len(gesture.points) < 2:
        raise Refused("Drag across the lines, then give the first height and the step.")
    stroke = shapely.linestrings(gesture.points)
    crossings = sorted(
        (
            (stroke.project(shapely.points(point)), point.tolist(), line)
            for line in site.graph.lines(site.graph.ids_near(gesture.points, 0))
            for point in shapely.get_coordinates(stroke.intersection(shapely.linestrings(line.points)))
            if line.kind != "form"
        ),
        key=lambda crossing: crossing[0],
    )
    lines = [line for *_, line in crossings]
    if not lines or len(set(lines)) < len(lines):
        raise Refused("Drag along one slope, crossing each line once.")
    is_half = np.array([line.kind == "intermediate" for line in lines])
    values = gesture.value + gesture.step * np.r_[0, np.cumsum(np.where(is_half[1:] | is_half[:-1], 0.5, 1))]
    marks = [
        Mark.at(np.array(at), "height", value)
        for (_, at, _), value in zip(crossings, values.round(6).tolist(), strict=True)
    ]
    return _replacing("height", _heights_on(site, set(lines)), tuple(marks))


def _heights_on(site: Site, lines: set[Line]) -> tuple[Mark, ...]:
    reach_px = MARK_REACH_STROKES * site.stroke_px
    hits = {
        mark: line_near(site.graph, np.array(mark.points[0]), reach_px)
        for mark in site.graph.marks
        if mark.type == "height"
    }
    return tuple(mark for mark, hit in hits.items() if hit and hit.line in lines)


def _replacing(action: str, old: tuple[Mark, ...], new: tuple[Mark, ...]) -> Edit:
    if set(old) == set(new):
        raise Refused("That would change nothing.")
    return Edit(action, marked=new, unmarked=old)
