"""The evidence about each line's level, for any interval that a sheet might have."""

from dataclasses import dataclass, field

import numpy as np

from core.relief.clues import PrintedNumber
from core.relief.slopes import Slopes
from models.arrays import Array, cross, dot

# How far a reading can be trusted at best, and how often a stray one shows any given value.
LABEL_TRUST, STRAY_CHANCE = 0.85, 0.01
# In a close bundle, a label may be given to the line beside its own.
NEIGHBOUR_SHARE = 0.01
GIVEN_ODDS = 1e7
TICK_ODDS, MOST_TICKS = 12, 3
# How often a long line is seen as heavy, if it is an index contour and if it is not.
HEAVY_IF_INDEX, HEAVY_IF_NOT = 0.85, 0.02
SPARE_LEVELS, MOST_LEVELS = 60, 520


@dataclass(frozen=True)
class Ladder:
    """The levels that are considered: `count` of them, from `lowest` intervals up."""

    interval: float
    lowest: int
    count: int

    @classmethod
    def around(cls, values: Array, interval: float) -> Ladder:
        low, middle, high = np.quantile(values / interval, [0.1, 0.5, 0.9], method="nearest")
        low, high = np.clip(
            [low - SPARE_LEVELS, high + SPARE_LEVELS], middle - MOST_LEVELS / 2, middle + MOST_LEVELS / 2
        )
        # Multiples of 20, so that every 4th, 5th or 10th level stays so when the levels wrap round.
        lowest = int(low // 20) * 20
        return cls(interval, lowest, int((high - lowest) // 20 + 1) * 20)

    @property
    def heights(self) -> Array:
        return ((self.lowest + np.arange(self.count)) * self.interval).round(6)


@dataclass
class Votes:
    is_index: Array
    sample_counts: Array
    labels: list[tuple[int, dict[float, float]]] = field(default_factory=list)
    given: list[tuple[int, float]] = field(default_factory=list)
    spots: list[tuple[int, int, float]] = field(default_factory=list)  # a line, its side, the ground's height there
    downhill_sides: list[tuple[int, int]] = field(default_factory=list)

    @property
    def values(self) -> Array:
        read = [max(readings, key=readings.__getitem__) for _, readings in self.labels]
        return np.array(read + [value for _, value in self.given], float)

    def scores(self, ladder: Ladder, index_every: int | None) -> Array:
        heights = ladder.heights
        scores = np.zeros((len(self.is_index), 2, ladder.count), np.float32)
        for line, readings in self.labels:
            fit = sum(
                (chance * np.isclose(heights, value) for value, chance in readings.items()), np.zeros(len(heights))
            )
            fit += NEIGHBOUR_SHARE * (np.roll(fit, 1) + np.roll(fit, -1))
            scores[line] += np.log1p(LABEL_TRUST * fit / STRAY_CHANCE / (1 - LABEL_TRUST * max(readings.values())))
        for line, value in self.given:
            scores[line] += np.log1p(GIVEN_ODDS * np.isclose(heights, value))
        for line, side, value in self.spots:
            for uphill, rise in ((side, value - heights), (1 - side, heights - value)):
                scores[line, uphill] += np.log1p(GIVEN_ODDS**0.5 * ((rise >= 0) & (rise <= ladder.interval)))
        ticks = np.zeros((len(scores), 2))
        for line, side in self.downhill_sides:
            ticks[line, 1 - side] += 1
        scores += (np.log(TICK_ODDS) * np.clip(ticks - ticks[:, ::-1], 0, MOST_TICKS))[..., None]
        return scores + self._index_scores(ladder, index_every)[:, None]

    def _index_scores(self, ladder: Ladder, index_every: int | None) -> Array:
        usual = self.is_index.mean().clip(0.01, 0.99)
        heavy = np.full(ladder.count, usual)
        if index_every:
            heavy = np.where(np.arange(ladder.count) % index_every, HEAVY_IF_NOT, HEAVY_IF_INDEX)
        # A short piece's weight is easily mistaken.
        heavy = usual + (self.sample_counts / (self.sample_counts + 8))[:, None] * (heavy - usual)
        as_seen: Array = np.where(self.is_index[:, None], heavy, 1 - heavy)
        return np.log(as_seen, dtype=np.float32)


def line_under(slopes: Slopes, number: PrintedNumber) -> int | None:
    """The line that runs through a number lengthwise, or up to it. Other numbers label no contour."""
    centre, heading = np.array(number.centre), np.array(number.heading)
    samples = np.array(slopes.index.query_ball_point(centre, number.length_px / 2 + 1.5 * number.height_px), int)
    offsets = slopes.points[samples] - centre
    aside_px = np.abs(cross(offsets, heading))
    is_along = (aside_px < 0.45 * number.height_px) & (np.abs(dot(slopes.normals[samples], heading)) < 0.5)
    if not is_along.any():
        return None
    return int(
        slopes.owners[samples[np.where(is_along, aside_px + 0.1 * np.abs(dot(offsets, heading)), np.inf).argmin()]]
    )
