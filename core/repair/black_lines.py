"""Lone black lines, such as streams and tracks, on a sheet whose contours are in colour.

Where the two inks are close the network lets some through, since it sees too little of a sheet to know how far
the colours can be trusted. The whole sheet tells.
"""

from itertools import compress

import numpy as np
from scipy.spatial import KDTree

from core.repair.neighbours import FURTHEST_STROKES, find_neighbours
from core.repair.site import Site
from core.scans.reader import Scan
from core.topology.parts import Line
from core.topology.polylines import Measured, evenly_spaced, mean_by
from core.tracing.colours import Colours, colours_at
from models.arrays import Array, unit

SHORTEST_STROKES = 16
LONE_SAMPLES, MOST_ACCOMPANIED = 9, 0.3
SURE_STROKES, SURE_PROBABILITY = 50, 0.75
FEWEST_EXAMPLES, MOST_EXAMPLES, RANDOM_PLACES = 200, 2000, 30_000
VOTERS, LEAST_VOTE = 20, 0.75
# Against the contours' own. Glacier blue and revision purple are far stronger.
MOST_SATURATION = 0.75
# A tint or a shore changes a contour's colour.
LEAST_BARE_SHARE = 0.6


def black_lines(site: Site, scan: Scan) -> dict[Line, float]:
    """With the share of like-coloured samples that are of other ink than the contours'."""
    if not (suspects := lone_lines(site)):
        return {}
    dice = np.random.default_rng(0)
    points, owners = Measured([line.points for line in suspects]).every(site.stroke_px)
    seen, own, other = colours_at(scan, site.stroke_px, points, *_examples(site, dice))
    if len(own.darkness) < FEWEST_EXAMPLES:
        return {}
    others = other.look[other.darkness > np.median(own.darkness) / 2]
    if len(others) < FEWEST_EXAMPLES:
        return {}
    votes = mean_by(owners, _share_of_others(seen.look, own.look, others, dice))
    is_black = (votes > LEAST_VOTE) & _looks_black(seen, owners, own)
    return dict(compress(zip(suspects, votes.tolist(), strict=True), is_black))


def _looks_black(seen: Colours, owners: Array, own: Colours) -> Array:
    hues = np.array([np.median(seen.hue[owners == index], axis=0) for index in np.unique(owners)])
    is_grey = np.hypot(*hues.T) < MOST_SATURATION * np.hypot(*np.median(own.hue, axis=0))
    # A thin or faded contour loses its colour too.
    is_dark = mean_by(owners, seen.darkness > np.median(own.darkness)) > 0.5
    return np.asarray(is_grey & is_dark & (mean_by(owners, seen.share_of_ground_like(own)) > LEAST_BARE_SHARE))


def lone_lines(site: Site) -> list[Line]:
    """Those with a loose end. In a bundle, a black line may be a contour on rock, or lie over one."""
    lines = site.graph.lines(site.graph.ids_at(node)[0] for node in site.loose_ends())
    if not (long := [line for line in lines if line.length_px >= SHORTEST_STROKES * site.stroke_px]):
        return []
    points = evenly_spaced([line.points for line in long], LONE_SAMPLES).reshape(-1, 2)
    beside = find_neighbours(site, points, unit(site.evidence.flow(points) + 1e-3))
    is_accompanied = (beside.strokes_away < FURTHEST_STROKES - 1).sum(axis=(1, 2)) >= 2
    return list(compress(long, is_accompanied.reshape(len(long), -1).mean(axis=1) < MOST_ACCOMPANIED))


def _examples(site: Site, dice: np.random.Generator) -> tuple[Array, Array]:
    """Points on sure contours, and points anywhere else on the map."""
    measured = Measured([line.points for line in site.graph.lines()])
    points, owners = measured.every(2 * site.stroke_px)
    is_long = measured.lengths[owners] > SURE_STROKES * site.stroke_px
    sure = points[is_long & (site.evidence.probability(points) > SURE_PROBABILITY)]
    anywhere = dice.uniform(points.min(axis=0), points.max(axis=0), (RANDOM_PLACES, 2))
    apart_px = KDTree(points, balanced_tree=False).query(anywhere, distance_upper_bound=2.5 * site.stroke_px)[0]
    return dice.permutation(sure)[:MOST_EXAMPLES], anywhere[np.isinf(apart_px)]


def _share_of_others(looks: Array, own: Array, others: Array, dice: np.random.Generator) -> Array:
    count = min(len(own), len(others))
    spread = (np.subtract(*np.quantile(own, [0.84, 0.16], axis=0)) / 2 + 0.01) * (1, 1, 2)
    # The jitter breaks ties fairly, as on a sheet of few colours.
    examples = np.vstack([own[:count], others[:count]]) + dice.normal(0, 0.005, (2 * count, 3))
    return np.asarray((KDTree(examples / spread).query(looks / spread, VOTERS)[1] >= count).mean(axis=1))
