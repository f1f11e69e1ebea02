"""What the judges are told about a possible bridge."""

import numpy as np
from scipy.spatial import KDTree

from core.repair.ends import Ends
from core.repair.line_picture import NO_LINE
from core.repair.neighbours import Neighbours
from core.topology.polylines import path_lengths
from core.tracing.evidence import Evidence
from models.arrays import Array, cross, dot, unit

FLANK_STROKES = np.array([-1.4, -0.7, 0.7, 1.4])
FAINT, LOST = 0.01, 0.12


def _bundle_features(neighbours: Neighbours, a: Array, b: Array) -> Array:
    """Where a whole bundle is cut, count outwards to a line that is whole, or heavy. Both ends must count alike."""
    lines_a, lines_b = neighbours.lines[a], neighbours.lines[b, ::-1]
    heavy_a, heavy_b = neighbours.is_index[a], neighbours.is_index[b, ::-1]
    is_same = (lines_a[..., None] == lines_b[..., None, :]) & (lines_a[..., None] != NO_LINE)
    is_level = np.diagonal(is_same, axis1=2, axis2=3)
    nearness = 1 / (1 + np.arange(lines_a.shape[2]))
    agreement, conflict = ((flags * nearness).max(axis=2) for flags in (is_level, is_same.any(axis=3) & ~is_level))
    is_compared = (lines_a != NO_LINE) & (lines_b != NO_LINE)
    slips = np.abs(np.log(neighbours.strokes_away[a] / neighbours.strokes_away[b, ::-1])) * is_compared
    return np.column_stack(
        [
            np.sort(agreement, axis=1),
            np.sort(conflict, axis=1),
            np.sort(is_level.sum(axis=2), axis=1),
            (heavy_a & heavy_b).sum(axis=(1, 2)),
            ((heavy_a != heavy_b) & is_compared).sum(axis=(1, 2)),
            np.sort(slips.sum(axis=2) / np.maximum(is_compared.sum(axis=2), 1), axis=1),
            is_compared.sum(axis=(1, 2)),
        ]
    )


def ridge_features(evidence: Evidence, points: Array, tangents: Array, lengths: Array) -> Array:
    """Whether the path lies on a ridge, however faint. Lengths are in strokes."""
    strength = evidence.probability(points)
    sideways = tangents[..., None, ::-1] * (-1, 1) * evidence.stroke_px * FLANK_STROKES[:, None]
    flanks = evidence.probability(points[:, :, None] + sideways)
    rise = np.log((strength + FAINT) / (np.maximum(flanks[..., :2].min(axis=2), flanks[..., 2:].min(axis=2)) + FAINT))
    return np.column_stack(
        [
            np.log(np.sort(strength, axis=1)[:, [0, 2, 5, 9]] + FAINT),
            np.sqrt(np.sort(flanks[..., 1:3].mean(axis=1), axis=1)),
            np.sqrt(np.sort(flanks[..., ::3].mean(axis=1), axis=1)),
            np.sort(rise, axis=1)[:, [0, 2, 5]],
            np.log1p((strength < LOST).mean(axis=1) * lengths),
            np.log1p(-np.log(strength + FAINT).mean(axis=1).clip(max=0) * lengths),
        ]
    )


def _solitude_features(ends: Ends, pairs: Array, paths: Array, stroke_px: float) -> Array:
    """How far off the other ends are. Two ends that are alone have nothing else to join."""
    distances_px, rows = KDTree(ends.points).query(paths[:, paths.shape[1] // 2], 6)
    is_own = (rows[..., None] == pairs[:, None]).any(axis=2)
    return np.log(
        np.sort(np.where(is_own, np.inf, distances_px), axis=1)[:, [0, 1, 3]].clip(1, 60 * stroke_px) / stroke_px
    )


def bridge_features(
    evidence: Evidence, ends: Ends, pairs: Array, paths: Array, misses_px: Array, is_alongside: Array
) -> Array:
    """For each pair, one row as seen from either end."""
    stroke_px, (a, b) = evidence.stroke_px, pairs.T
    chords = ends.points[b] - ends.points[a]
    gaps = np.hypot(*chords.T) / stroke_px
    tangents = unit(np.gradient(paths, axis=1))
    inner, lengths = paths[:, 1:-1], path_lengths(paths) / stroke_px
    flow, in_number = evidence.flow(inner), evidence.in_number(inner).mean(axis=1)
    drift = cross(unit(flow), tangents[:, 1:-1]) * np.sign(dot(flow, tangents[:, 1:-1]))

    # What is on one end's left is on the right of the end that faces it.
    beside_a, beside_b = ends.neighbours.lines[a, :, 0], ends.neighbours.lines[b, ::-1, 0]
    away_a, away_b = ends.neighbours.strokes_away[a, :, 0], ends.neighbours.strokes_away[b, ::-1, 0]
    spacing = np.minimum(away_a, away_b).min(axis=1)
    is_known = beside_a != NO_LINE
    shared = np.column_stack(
        [
            np.log(gaps + 0.2),
            np.log(gaps / spacing + 0.05),
            -dot(ends.headings[a], ends.headings[b]),
            cross(ends.headings[a], unit(chords)) * cross(ends.headings[b], unit(chords)),
            dot(tangents[:, 1:], tangents[:, :-1]).min(axis=1),
            np.log((lengths + 0.2) / (gaps + 0.2)),
            is_alongside,
            ridge_features(evidence, inner, tangents[:, 1:-1], lengths),
            _solitude_features(ends, pairs, paths, stroke_px),
            np.abs(drift).mean(axis=1),
            np.abs(drift).max(axis=1),
            np.log(np.abs(drift.mean(axis=1)) * gaps / spacing + 0.02),
            np.hypot(flow[..., 0], flow[..., 1]).mean(axis=1),
            np.hypot(flow[..., 0], flow[..., 1]).min(axis=1),
            in_number,
            # A long gap that a number accounts for is as safe as a short one.
            np.log1p((1 - in_number) * lengths),
            ends.lines[a] == ends.lines[b],
            ends.kinds[a] == ends.kinds[b],
            (is_known & (beside_a == beside_b)).sum(axis=1),
            (is_known & (beside_a == beside_b[:, ::-1])).sum(axis=1),
            (beside_a == ends.lines[b, None]).sum(axis=1) + (beside_b == ends.lines[a, None]).sum(axis=1),
            np.sort(np.abs(np.log(away_a / away_b)), axis=1),
            _bundle_features(ends.neighbours, a, b),
            _bundle_features(ends.neighbours_behind, a, b),
            np.log(np.sort(evidence.at_stop(inner), axis=1)[:, [0, 5, 10]] + FAINT),
        ]
    )

    def seen_from(here: Array, there: Array, miss: Array, leaving: Array) -> Array:
        towards = unit(ends.points[there] - ends.points[here])
        aim = [dot(ends.headings[here], towards), np.abs(cross(ends.headings[here], towards))]
        aim.append(dot(ends.headings[here], leaving))
        return np.column_stack([ends.features[here], *aim, np.log(miss + 0.2), np.log(miss / spacing + 0.03)])

    from_a = seen_from(a, b, misses_px[:, 0] / stroke_px, tangents[:, 1])
    from_b = seen_from(b, a, misses_px[:, 1] / stroke_px, -tangents[:, -2])
    return np.stack([np.hstack([shared, from_a, from_b]), np.hstack([shared, from_b, from_a])], axis=1).astype(
        np.float32
    )
