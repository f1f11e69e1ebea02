"""The course of a bridge between two ends."""

import numpy as np

from core.repair.ends import Ends
from core.repair.line_picture import NO_LINE, line_pictures
from core.repair.site import Site
from core.tracing.evidence import Evidence
from models.arrays import Array, dot, unit

PATH_POINTS = 13
LANES = np.arange(-3, 4)
DRIFT_STEPS = 18
# A drift goes this many times the gap, since a contour seldom takes the shortest way.
DRIFT_REACH = 1.8
DEPTHS = np.array([0.6, 1, 1.5, 2.2])
TAKEN_COST = 1.2
SHARES = np.linspace(0, 1, PATH_POINTS)[:, None]


def bridge_paths(site: Site, ends: Ends, pairs: Array) -> tuple[Array, Array]:
    """Smooth paths, and how far the flow from each end misses the other.

    1. One guess leaves each end as its line was heading; another follows the contours around it.
    2. Each is drawn to any faint ridge, and pushed off the lines that are there.
    3. The one with more ink and less in its way is taken.
    """
    points, headings = ends.points[pairs], ends.headings[pairs]
    drifts, misses_px = drift(site.evidence, points, headings)
    blend = SHARES**2 * (3 - 2 * SHARES)
    guesses = np.stack(
        [_curves(site.evidence, points, headings), (1 - blend) * drifts[:, 0] + blend * drifts[:, 1, ::-1]], axis=1
    )

    gaps_px = np.hypot(*(points[:, 1] - points[:, 0]).T)
    lane_px = np.minimum(gaps_px * 0.06, site.stroke_px * 0.5)[:, None, None, None]
    sideways = unit(np.gradient(guesses, axis=2))[..., ::-1] * (-1, 1) * lane_px
    places = guesses.astype(np.float32)[..., None, :] + (sideways[..., None, :] * LANES[:, None]).astype(np.float32)
    gain = np.sqrt(site.evidence.probability(places)) - np.float32(0.02) * np.abs(LANES, dtype=np.float32)
    # Within a stroke of an end, the line in the way is its own.
    is_clear_of_ends = np.minimum(SHARES, 1 - SHARES) * gaps_px[:, None, None, None] > 0.8 * site.stroke_px
    for picture in line_pictures(site, points.mean(axis=1), gaps_px.max(initial=0), site.stroke_px / 2.6):
        is_taken = (picture.at(places[picture.rows]) != NO_LINE) & is_clear_of_ends[picture.rows]
        gain[picture.rows] -= TAKEN_COST * is_taken

    lanes, worth = _best_lanes(gain.reshape(-1, PATH_POINTS, len(LANES)))
    paths = guesses + sideways * lanes.reshape(*guesses.shape[:3], 1)
    paths[:, :, [0, -1]] = points[:, None]
    steps = unit(np.diff(paths, axis=2))
    bends = (1 - dot(steps[:, :, 1:], steps[:, :, :-1])).sum(axis=2)
    return paths[np.arange(len(pairs)), (worth.reshape(-1, 2) - bends).argmax(axis=1)], misses_px


def _curves(evidence: Evidence, points: Array, headings: Array) -> Array:
    """A circle's arc if the ends allow one, or a deeper hairpin if that lies on more ink."""
    chords = points[:, ::-1] - points
    facing = dot(unit(chords), headings)
    arc_px = np.hypot(*chords.T).T / 1.5 / np.maximum(1 + facing.mean(axis=1, keepdims=True), 0.6)
    # An end that points away from the other is at the tip of a hairpin, and turns at once.
    handles = headings * (arc_px * np.clip(1 + 1.3 * facing, 0.08, 1))[..., None]
    first, second = (points + handles * DEPTHS[:, None, None, None]).transpose(2, 1, 0, 3)[..., None, :]
    t, (start, end) = SHARES, points.swapaxes(0, 1)[:, :, None, None]
    curves = (1 - t) ** 3 * start + 3 * t * (1 - t) * ((1 - t) * first + t * second) + t**3 * end
    ink = np.sqrt(evidence.probability(curves[:, :, 3:-3])).mean(axis=2) - 0.06 * np.abs(np.log(DEPTHS))
    return np.asarray(curves[np.arange(len(points)), ink.argmax(axis=1)])


def flow_tracks(evidence: Evidence, points: Array, headings: Array, length_px: Array | float) -> Array:
    """Where the contours around would carry a line from each point."""
    track, step_px = [points], length_px / DRIFT_STEPS
    for _ in range(DRIFT_STEPS):
        flow = evidence.flow(track[-1] + headings * step_px / 2)
        headings = unit(0.15 * headings + flow * np.sign(dot(flow, headings))[..., None])
        track.append(track[-1] + headings * step_px)
    return np.stack(track, axis=-2)


def drift(evidence: Evidence, points: Array, headings: Array) -> tuple[Array, Array]:
    """From each end, go with the flow as far as it comes to the other. The miss is spread along the way."""
    targets = points[:, ::-1]
    tracks = flow_tracks(evidence, points, headings, np.hypot(*(targets - points).T).T[..., None] * DRIFT_REACH)
    misses_px = np.hypot(*(tracks - targets[:, :, None]).T).T
    at = np.maximum(misses_px.argmin(axis=2), 1)[..., None, None] * SHARES
    before = np.minimum(at.astype(int), DRIFT_STEPS - 1)
    behind, ahead = (np.take_along_axis(tracks, before + offset, axis=2) for offset in (0, 1))
    paths = behind + (ahead - behind) * (at - before)
    return paths + (targets - paths[:, :, -1])[:, :, None] * SHARES, misses_px.min(axis=2)


def _best_lanes(gain: Array) -> tuple[Array, Array]:
    """Viterbi's walk from the middle lane back to it, one lane aside per step at most; and what it gains."""
    count, middle = len(gain), len(LANES) // 2
    total = np.full((len(LANES) + 2, count), -np.inf, np.float32)
    total[middle + 1] = 0
    moves = []
    for step in np.ascontiguousarray(gain.transpose(1, 2, 0))[1:]:
        from_left, straight, from_right = total[:-2] - 0.06, total[1:-1], total[2:] - 0.06
        best = np.maximum(np.maximum(from_left, from_right), straight)
        moves.append((best > straight) * (1 - 2 * (from_left > from_right).view(np.int8)))
        total[1:-1] = best + step
    chosen = [np.full(count, middle)]
    for move in reversed(moves):
        chosen.append(chosen[-1] + move[chosen[-1], np.arange(count)])
    lanes = LANES[np.column_stack(chosen[::-1])].astype(float)
    for _ in range(2):
        lanes[:, 1:-1] = (lanes[:, :-2] + 2 * lanes[:, 1:-1] + lanes[:, 2:]) / 4
    return lanes, total[middle + 1]
