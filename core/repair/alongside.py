"""Bridges that keep beside a neighbour.

Where contours merge on a steep slope, one is traced through the band and the others stop short of it, to
come out again further on. Laying each beside the one that went through pulls them apart, in their order.
"""

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d

from core.repair.ends import Ends
from core.repair.line_picture import NO_LINE
from core.repair.site import Site
from core.topology.polylines import Measured, to_shapes
from models.arrays import Array, cross, dot, normals, unit

SHORTEST_STROKES, LONGEST_STROKES = 2, 110
FURTHEST_STROKES = 12
# Tried in turn until the course is clear: how much of the ends' distance from the neighbour it keeps.
SQUEEZES = (1, 0.6, 0.3)
EASING_STROKES, STEPS_PER_STROKE = 2.5, 1.5


def courses_alongside(site: Site, ends: Ends, known: Array) -> tuple[Array, list[Array]]:
    """Pairs of ends, other than the known, that follow each other along one side of a line; and their courses."""
    stroke_px, beside = site.stroke_px, ends.neighbours
    rows, sides = np.nonzero((beside.lines[..., 0] != NO_LINE) & (beside.strokes_away[..., 0] < FURTHEST_STROKES))
    keys, hosts = np.unique(beside.lines[rows, sides, 0], return_inverse=True)
    lines = [site.graph.line_of(key).points for key in keys.tolist()]
    measured, points = Measured(lines), ends.points[rows]
    along_px = shapely.line_locate_point(to_shapes(lines)[hosts], shapely.points(beside.feet[rows, sides]))
    # The neighbours were looked for a little behind each end.
    tangents = unit(measured.at(hosts, along_px + stroke_px) - measured.at(hosts, along_px - stroke_px))
    away = points - measured.at(hosts, along_px)
    along_px += dot(away, tangents)
    offsets_px, is_forward = cross(tangents, away), dot(ends.headings[rows], tangents) > 0

    order = np.lexsort([along_px, offsets_px > 0, hosts])
    first, second = order[:-1], order[1:]
    is_on_one_side = (np.diff(hosts[order]) == 0) & (offsets_px[first] * offsets_px[second] > 0)
    is_facing = is_forward[first] > is_forward[second]
    is_gap = is_on_one_side & is_facing & (np.diff(rows[order]) != 0)
    strokes = (along_px[second] - along_px[first]) / stroke_px
    is_gap &= (strokes > SHORTEST_STROKES) & (strokes < LONGEST_STROKES)
    gaps = np.column_stack([first, second])[is_gap]
    pair_keys = np.sort(rows[gaps], axis=1) @ (len(ends.nodes), 1)
    is_new = ~np.isin(pair_keys, known @ (len(ends.nodes), 1))

    waiting = []
    for gap, key in zip(gaps[is_new], pair_keys[is_new].tolist(), strict=True):
        start_px, stop_px = along_px[gap]
        count = int((stop_px - start_px) / stroke_px * STEPS_PER_STROKE) + 3
        host = measured.at(hosts[gap[0]], np.linspace(start_px, stop_px, count))
        waiting.append((key, rows[gap], host, offsets_px[gap]))
    found: dict[int, tuple[Array, Array]] = {}
    for squeeze in SQUEEZES:
        courses = [_beside(host, ends.points[pair], offsets, squeeze) for _, pair, host, offsets in waiting]
        for (key, pair, _, _), course, is_blocked in zip(waiting, courses, site.is_blocked(courses), strict=True):
            if not is_blocked:
                found.setdefault(key, (pair, course))
        waiting = [entry for entry in waiting if entry[0] not in found]
    return np.array([pair for pair, _ in found.values()], int).reshape(-1, 2), [course for _, course in found.values()]


def _beside(host: Array, ends: Array, offsets_px: Array, squeeze: float) -> Array:
    steps = np.arange(len(host))[:, None]
    at_start, at_end = (np.exp(-((away / (STEPS_PER_STROKE * EASING_STROKES)) ** 2)) for away in (steps, steps[::-1]))
    kept = squeeze + (1 - squeeze) * np.maximum(at_start, at_end)
    sideways = gaussian_filter1d(normals(host), 1.5, axis=0, mode="nearest")
    course = host + sideways * np.linspace(offsets_px[0], offsets_px[1], len(host))[:, None] * kept
    shares = steps / steps[-1]
    course += (ends[0] - course[0]) * at_start * (1 - shares) + (ends[1] - course[-1]) * at_end * shares
    course[[0, -1]] = ends
    return np.asarray(course)
