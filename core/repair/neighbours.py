"""Which lines run on either side of a place."""

from typing import NamedTuple

import numpy as np

from core.repair.line_picture import NO_LINE, line_pictures
from core.repair.site import Site
from models.arrays import Array

FURTHEST_STROKES = 30
CELLS_PER_STROKE = 2
RANKS = 5


class Neighbours(NamedTuple):
    """One row per place, with a column for its left and for its right, and in each the lines in the order met."""

    lines: Array  # named by `line_key`
    strokes_away: Array
    is_index: Array
    strength: Array  # of the nearest only
    feet: Array  # where the nearest was met


def line_key(site: Site, stretch_id: int) -> int:
    return site.graph.line_of(stretch_id).ids[0]


def find_neighbours(site: Site, points: Array, headings: Array) -> Neighbours:
    cell_px = site.stroke_px / CELLS_PER_STROKE
    reach_px = FURTHEST_STROKES * site.stroke_px
    ray_px = np.arange(1.8 * cell_px, reach_px, 0.9 * cell_px, dtype=np.float32)
    sideways = (headings[:, None, ::-1] * [[1, -1], [-1, 1]]).astype(np.float32)
    lines, distances_px = np.full((len(points), 2, RANKS), NO_LINE), np.full((len(points), 2, RANKS), reach_px)

    for picture in line_pictures(site, points, reach_px, cell_px, lambda key: line_key(site, key)):
        rows = picture.rows
        seen = picture.at(points[rows, None, None].astype(np.float32) + sideways[rows, :, None] * ray_px[:, None])
        is_entered = (seen != NO_LINE) & (np.diff(seen, prepend=NO_LINE) != 0)
        ranks = is_entered.cumsum(axis=2, dtype=np.int8) - 1
        row, side, step = np.nonzero(is_entered & (ranks < RANKS))
        place = rows[row], side, ranks[row, side, step]
        lines[place], distances_px[place] = seen[row, side, step], ray_px[step]
    around_hit_px = distances_px[..., :1] + np.array([-cell_px, 0, cell_px])
    hits = points[:, None, None] + sideways[:, :, None] * around_hit_px[..., None]
    strength = site.evidence.probability(hits).max(axis=2)
    keys, rows = np.unique(lines, return_inverse=True)
    is_index = np.array([key != NO_LINE and site.graph.line_of(key).kind == "index" for key in keys.tolist()], bool)
    return Neighbours(
        lines, distances_px / site.stroke_px, is_index[rows].reshape(lines.shape), strength, hits[:, :, 1]
    )
