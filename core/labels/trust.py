"""The part of a sheet that is safe to learn from. A fix says nothing about the mistakes beside it."""

import shapely

from core.review.desk import Desk
from core.review.sweep import reviewed_area
from core.store import log
from core.store.sheets import Sheet
from core.topology.parts import places_of

FIX_STROKES = 2.5
DOUBT_STROKES = 6
# A kind, a height or an area vouches for no line's course.
NO_LABELS = "('kind', 'area', 'unmark', 'height', 'spot', 'passed')"
IS_LABEL = f"origin = 'operator' AND is_active AND json_extract(record, '$[0]') NOT IN {NO_LABELS}"


def labels_of(sheet: Sheet) -> list[log.Entry]:
    """The labels are the standing fixes themselves, so undoing a fix withdraws its label."""
    return log.entries(sheet, IS_LABEL)


def count_labels(sheet: Sheet) -> int:
    return log.count(sheet, IS_LABEL)


def unreviewed_doubts(sheet: Sheet) -> list[tuple[float, float, float]]:
    details = sheet.details()
    reviewed = reviewed_area(sheet, details.frame)
    return [place for place in details.doubts if not shapely.intersects_xy(reviewed, *place[:2])]


def trusted_area(desk: Desk) -> shapely.Geometry:
    """1. What an operator changed or confirmed, less unseen fixes nearby.
    2. The screens marked as reviewed.
    3. But nothing near an open error, inside an area where contours end, or beyond the neatline.
    """
    sheet, stroke_px = desk.sheet, desk.frame.stroke_px

    def around(shapes: list[shapely.Geometry], strokes: float) -> shapely.Geometry:
        return shapely.union_all(shapely.buffer(shapes, strokes * stroke_px, quad_segs=3))

    fixed = around([entry.edit.shape for entry in labels_of(sheet)], FIX_STROKES)
    reviewed = desk.frame.edge if sheet.status == "done" else reviewed_area(sheet, desk.frame)
    unseen = [entry.edit.shape for entry in log.entries(sheet, "origin IN ('automatic', 'bulk') AND is_active")]
    trusted = fixed.difference(around(_touching(unseen, fixed, stroke_px), 1)).union(reviewed)
    faults = list(shapely.points(places_of(list(desk.inspector.faults))))
    doubtful = around(_touching(faults, trusted, DOUBT_STROKES * stroke_px), DOUBT_STROKES)
    excused = around([mark.shape for mark in desk.graph.marks if mark.type == "area"], 0)
    return trusted.difference(doubtful).difference(excused).intersection(desk.frame.edge)


def _touching(shapes: list[shapely.Geometry], area: shapely.Geometry, reach_px: float) -> list[shapely.Geometry]:
    return [shapes[index] for index in shapely.STRtree(shapes).query(area, "dwithin", reach_px)]
