"""Unconnected pieces too short to tell anything about the ground, whatever they once were."""

from itertools import compress

import numpy as np
import shapely
from scipy.spatial import KDTree

from core.repair.debris import debris_confidences
from core.repair.site import Site
from core.topology.parts import Line, Mark, Node, places_of
from core.topology.polylines import evenly_spaced, to_shapes
from models.arrays import Array

SPECK_STROKES = 5
# An operator who settles an end sees this far around it.
IN_SIGHT_STROKES = 30
SPLINTER_STROKES = 2


def _is_speck(site: Site, line: Line) -> bool:
    return line.length_px < SPECK_STROKES * site.stroke_px and 1 in map(site.graph.degree, line.nodes)


def is_on_speck(site: Site, ends: list[Node]) -> Array:
    return np.array([_is_speck(site, site.graph.line_ending_at(node)) for node in ends], bool)


def needless_specks(site: Site) -> dict[Line, float]:
    """With the confidence that each is no contour. One that may be the only sign of a missed contour stays."""
    if not (specks := [line for line in site.graph.lines() if _is_speck(site, line)]):
        return {}
    needless = list(compress(specks, is_in_sight(site, specks) | _is_accounted_for(site, specks)))
    return dict(zip(needless, debris_confidences(site, needless).tolist(), strict=True))


def is_in_sight(site: Site, specks: list[Line]) -> Array:
    """Of an end that stays in the queue, so that the operator will be shown the place."""
    graph, loose = site.graph, site.loose_ends()
    ends = graph.positions(compress(loose, ~is_on_speck(site, loose)))
    queued = ends[[Mark.true_end(end, is_automatic=True) not in graph.marks for end in ends]]
    others_px = KDTree(queued).query(places_of([line.nodes[0] for line in specks]))[0]
    return np.asarray(others_px < IN_SIGHT_STROKES * site.stroke_px)


def _is_accounted_for(site: Site, specks: list[Line]) -> Array:
    """As a splinter of the line beside it, or as part of a printed number."""
    own = {key for line in specks for key in line.ids}
    others = to_shapes([stretch.points for key, stretch in site.graph.stretches.items() if key not in own])
    middles = evenly_spaced([line.points for line in specks], 3)[:, 1]
    near = shapely.STRtree(others).query(shapely.points(middles), "dwithin", SPLINTER_STROKES * site.stroke_px)[0]
    return np.isin(np.arange(len(specks)), near) | (site.evidence.in_number(middles) > 0.5)
