"""Which lines run on either side of a place."""

from typing import NamedTuple

import numpy as np

from core.repair.line_picture import NO_LINE, line_pictures
from core.repair.site import Site
from models.arrays import Array

FURTHEST_STROKES = 30
CELLS_PER_STROKE = 2


class Neighbours(NamedTuple):
    """One row per place, with a column for its left and for its right."""

    lines: Array  # named by `line_key`
    strokes_away: Array
    strength: Array


def line_key(site: Site, stretch_id: int) -> int:
    return site.graph.line_of(stretch_id).ids[0]


def find_neighbours(site: Site, points: Array, headings: Array) -> Neighbours:
    cell_px = site.stroke_px / CELLS_PER_STROKE
    reach_px = FURTHEST_STROKES * site.stroke_px
    ray_px = np.arange(1.8 * cell_px, reach_px, 0.9 * cell_px, dtype=np.float32)
    sideways = (headings[:, None, ::-1] * [[1, -1], [-1, 1]]).astype(np.float32)
    lines, distances_px = np.full((len(points), 2), NO_LINE), np.full((len(points), 2), reach_px)

    for picture in line_pictures(site, points, reach_px, cell_px, lambda key: line_key(site, key)):
        rows = picture.rows
        seen = picture.at(points[rows, None, None].astype(np.float32) + sideways[rows, :, None] * ray_px[:, None])
        first = (seen != NO_LINE).argmax(axis=2)
        lines[rows] = np.take_along_axis(seen, first[..., None], axis=2)[..., 0]
        distances_px[rows] = np.where(lines[rows] == NO_LINE, reach_px, ray_px[first])
    around_hit_px = distances_px[..., None] + np.array([-cell_px, 0, cell_px])
    strength = site.evidence.probability(points[:, None, None] + sideways[:, :, None] * around_hit_px[..., None])
    return Neighbours(lines, distances_px / site.stroke_px, strength.max(axis=2))
