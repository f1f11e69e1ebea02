"""The course of a bridge between two ends."""

import numpy as np

from core.tracing.evidence import Evidence
from models.arrays import Array, unit

PATH_POINTS = 13
LANES = np.arange(-3, 4)


def bridge_paths(evidence: Evidence, starts: Array, start_headings: Array, ends: Array, end_headings: Array) -> Array:
    """Smooth curves that leave each end as its line was heading, drawn to any faint ridge between."""
    gaps_px = np.hypot(*(ends - starts).T)[:, None, None]
    t = np.linspace(0, 1, PATH_POINTS)[:, None]
    first = starts[:, None] + start_headings[:, None] * gaps_px / 3
    second = ends[:, None] + end_headings[:, None] * gaps_px / 3
    curves = (1 - t) ** 3 * starts[:, None] + 3 * t * (1 - t) * ((1 - t) * first + t * second) + t**3 * ends[:, None]
    lane_px = np.minimum(gaps_px * 0.06, evidence.stroke_px * 0.6)
    sideways = unit(np.gradient(curves, axis=1))[..., ::-1] * (-1, 1) * lane_px
    lanes = curves[:, :, None].astype(np.float32) + (sideways[:, :, None] * LANES[:, None]).astype(np.float32)
    return curves + sideways * _best_lanes(evidence.probability(lanes))[..., None]


def _best_lanes(strength: Array) -> Array:
    """Viterbi's walk from the middle lane back to it, one lane aside per step at most."""
    count = len(strength)
    gain = np.sqrt(strength) - 0.02 * np.abs(LANES)
    total = np.full((count, len(LANES) + 2), -np.inf, np.float32)
    total[:, len(LANES) // 2 + 1] = 0
    moves = []
    for step in range(1, PATH_POINTS):
        options = np.stack([total[:, :-2] - 0.06, total[:, 1:-1], total[:, 2:] - 0.06])
        moves.append(options.argmax(axis=0) - 1)
        total[:, 1:-1] = options.max(axis=0) + gain[:, step]
    chosen = [np.full(count, len(LANES) // 2)]
    for move in reversed(moves):
        chosen.append(chosen[-1] + move[np.arange(count), chosen[-1]])
    lanes = LANES[np.column_stack(chosen[::-1])].astype(float)
    for _ in range(2):
        lanes[:, 1:-1] = (lanes[:, :-2] + 2 * lanes[:, 1:-1] + lanes[:, 2:]) / 4
    return lanes
