"""Which lines run on either side of a place."""

from typing import NamedTuple

import cv2
import numpy as np

from core.repair.site import Site
from models.arrays import Array, values_at

FURTHEST_STROKES = 30
CELLS_PER_STROKE = 2
BLOCK_CELLS = 1500
NO_LINE = -1


class Neighbours(NamedTuple):
    """One row per place, with a column for its left and for its right."""

    lines: Array  # named by `line_key`
    strokes_away: Array
    strength: Array


def line_key(site: Site, stretch_id: int) -> int:
    return site.graph.line_of(stretch_id).ids[0]


def find_neighbours(site: Site, points: Array, headings: Array) -> Neighbours:
    """Cast rays across a picture of the lines, which is far quicker than intersecting them."""
    cell_px = site.stroke_px / CELLS_PER_STROKE
    reach_px = FURTHEST_STROKES * site.stroke_px
    ray_px = np.arange(1.8 * cell_px, reach_px, 0.9 * cell_px, dtype=np.float32)
    sideways = (headings[:, None, ::-1] * [[1, -1], [-1, 1]]).astype(np.float32)
    lines, distances_px = np.full((len(points), 2), NO_LINE), np.full((len(points), 2), reach_px)

    blocks = (points // (BLOCK_CELLS * cell_px)) @ (1, 1e6)
    for block in np.unique(blocks):
        rows = np.flatnonzero(blocks == block)
        corner = points[rows].min(axis=0) - reach_px
        width, height = (np.ptp(points[rows], axis=0) + 2 * reach_px) / cell_px + 2
        picture = np.full((int(height), int(width)), NO_LINE, np.int32)
        for stretch_id in site.graph.ids_near(points[rows], reach_px):
            cells = ((site.graph.stretches[stretch_id].points - corner) / cell_px).astype(np.int32)
            cv2.polylines(picture, [cells], False, line_key(site, stretch_id), 1, cv2.LINE_4)
        starts = (points[rows] - corner).astype(np.float32)
        seen = values_at(picture, starts[:, None, None] + sideways[rows, :, None] * ray_px[:, None], cell_px)
        first = (seen != NO_LINE).argmax(axis=2)
        lines[rows] = np.take_along_axis(seen, first[..., None], axis=2)[..., 0]
        distances_px[rows] = np.where(lines[rows] == NO_LINE, reach_px, ray_px[first])
    around_hit_px = distances_px[..., None] + np.array([-cell_px, 0, cell_px])
    strength = site.evidence.probability(points[:, None, None] + sideways[:, :, None] * around_hit_px[..., None])
    return Neighbours(lines, distances_px / site.stroke_px, strength.max(axis=2))
