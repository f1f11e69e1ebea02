"""The height of every line of a sheet, and the places where heights show that something is wrong."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import shapely

from core.relief.clues import Clues, Unit, Zone
from core.relief.notices import Notice, contradictions, unexcused, unlabelled
from core.relief.slopes import NOBODY, Slopes
from core.relief.spread import SURE, Spread, disagreements, spread
from core.relief.votes import Votes, line_under
from core.topology.parts import Line, Mark
from core.topology.polylines import Measured, line_parts, mean_by, to_polylines, to_shapes
from models.arrays import Array, dot

# Shorter pieces are as likely to be debris, which would come between true neighbours.
SHORTEST_STROKES = 10
MARK_REACH_STROKES = 1.5
# A line that disagrees with its neighbours along more than this share of it has no one height.
MOST_DISAGREEMENT = 0.1
LEAST_AGREEMENT = 0.85


class Height(NamedTuple):
    value: float
    source: Literal["read", "inferred", "entered"]
    unit: Unit | None


@dataclass
class Heights:
    of_lines: dict[Line, Height] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    intervals: list[float | None] = field(default_factory=list)  # one for each zone

    def of_stretches(self) -> dict[int, Height]:
        return {key: height for line, height in self.of_lines.items() for key in line.ids}


def find_heights(
    lines: Sequence[Line],
    marks: Collection[Mark],
    clues: Clues,
    stroke_px: float,
    interval: float | None = None,
    unit: Unit | None = None,
) -> Heights:
    """Entered and imported heights stand as they are. Form lines take no other."""
    heights = Heights()
    given, heights.notices = given_heights(lines, marks, stroke_px, unit)
    found: dict[Line, list[Height]] = {}
    spots = [mark for mark in marks if mark.type == "spot"]
    for zone in clues.zones or [Zone(outline=[])]:
        ground = _Ground(_pieces(lines, zone), stroke_px)
        result = ground.solve(clues, given, spots, zone.interval or interval)
        for line, value, is_read in ground.settled(result):
            found.setdefault(line, []).append(Height(value, "read" if is_read else "inferred", zone.unit or unit))
        heights.notices += ground.notices(result, given.keys() | found.keys())
        heights.intervals.append(result.interval if result else None)
    disputed = {notice.line for notice in heights.notices if notice.type == "two_heights"}
    for line, opinions in found.items():
        if len({(value, unit) for value, _, unit in opinions}) == 1 and line not in disputed:
            heights.of_lines[line] = max(opinions)
    heights.of_lines |= given
    heights.notices = unexcused(heights.notices, marks, stroke_px)
    return heights


def given_heights(
    lines: Sequence[Line], marks: Collection[Mark], stroke_px: float, unit: Unit | None
) -> tuple[dict[Line, Height], list[Notice]]:
    given, notices, shapes = {}, [], to_shapes([line.points for line in lines])
    typed = [mark for mark in sorted(marks) if mark.type == "height"]
    spots = np.array([mark.shape for mark in typed], object)
    values: dict[Line, set[float | None]] = {}
    for mark, line in shapely.STRtree(shapes).query_nearest(spots, MARK_REACH_STROKES * stroke_px, all_matches=False).T:
        values.setdefault(lines[line], set()).add(typed[mark].value)
    for line in lines:
        said = values.get(line) or {stretch.attributes.get("elevation") for stretch in line.stretches} - {None}
        own = {} if line in values else line.attributes
        if len(said) > 1:
            notices.append(Notice.on(line, "two_heights"))
        elif said and (value := said.pop()) is not None:
            given[line] = Height(value, own.get("elevation_source", "entered"), own.get("elevation_unit", unit))
    return given, notices


def _pieces(lines: Sequence[Line], zone: Zone) -> list[tuple[Line, Array]]:
    if not zone.outline:
        return [(line, line.points) for line in lines]
    inside = shapely.intersection(to_shapes([line.points for line in lines]), shapely.Polygon(zone.outline))
    return [(line, piece) for line, part in zip(lines, inside, strict=True) for piece in to_polylines(line_parts(part))]


class _Ground:
    """The pieces of line in one zone."""

    def __init__(self, pieces: list[tuple[Line, Array]], stroke_px: float) -> None:
        def is_substantial(line: Line) -> bool:
            return line.length_px > SHORTEST_STROKES * stroke_px or line.nodes[0] == line.nodes[1]

        whole = [piece for piece in pieces if piece[0].kind in ("regular", "index") and is_substantial(piece[0])]
        self.lines = [line for line, _ in whole]
        self.halves = [piece for piece in pieces if piece[0].kind == "intermediate"]
        self.slopes = Slopes.of([points for _, points in whole], stroke_px)
        self.votes = Votes(np.array([line.kind == "index" for line in self.lines]), np.bincount(self.slopes.owners))

    def solve(
        self, clues: Clues, given: dict[Line, Height], spots: list[Mark], interval: float | None
    ) -> Spread | None:
        slopes, votes = self.slopes, self.votes
        if not self.lines:
            return None
        votes.labels = [(line, n.readings) for n in clues.numbers if (line := line_under(slopes, n)) is not None]
        votes.given = [(index, given[line].value) for index, line in enumerate(self.lines) if line in given]
        places = np.reshape([spot.points for spot in spots], (-1, 2))
        for spot, sample, side in zip(spots, *slopes.nearest(places), strict=True):
            votes.spots.append((slopes.owners[sample], side, spot.value or 0))
        feet, downhill = np.reshape(clues.ticks, (-1, 2, 2)).swapaxes(0, 1)
        samples = slopes.nearest(feet)[0]
        facing = dot(downhill, slopes.normals[samples])
        is_on = np.abs(dot(feet - slopes.points[samples], slopes.normals[samples])) < slopes.step_px / 4
        is_on &= (np.hypot(*(feet - slopes.points[samples]).T) < slopes.step_px) & (np.abs(facing) > 0.7)
        votes.downhill_sides = list(zip(slopes.owners[samples[is_on]], (facing[is_on] < 0).astype(int), strict=True))
        return spread(slopes, votes, interval)

    def settled(self, found: Spread | None) -> list[tuple[Line, float, bool]]:
        """Each line that has a height, the height, and whether it is printed on the line."""
        if found is None or found.interval is None:
            return []
        disagreement = mean_by(self.slopes.owners, disagreements(self.slopes, found).mean(axis=1))
        is_known = (found.chances[:, 0] >= SURE) & (disagreement <= MOST_DISAGREEMENT)
        values = found.options[:, 0].tolist()
        read = {line for line, readings in self.votes.labels if values[line] in readings}
        whole = [(self.lines[index], values[index], index in read) for index in np.flatnonzero(is_known)]
        return whole + self._between(found.bands + found.interval / 2, is_known)

    def _between(self, middles: Array, is_known: Array) -> list[tuple[Line, float, bool]]:
        """An intermediate contour lies in the middle of the band that the lines round it agree on."""
        slopes, settled = self.slopes, []
        for line, points in self.halves:
            samples, sides = slopes.nearest(Measured([points]).every(slopes.step_px)[0])
            across, across_sides = slopes.seen[samples, sides], slopes.seen_side[samples, sides]
            owners = slopes.owners[np.r_[samples, across[across != NOBODY]]]
            said = middles[owners, np.r_[sides, across_sides[across != NOBODY]]][is_known[owners]]
            values, counts = np.unique(said, return_counts=True)
            if len(said) > len(owners) / 3 and counts.max() >= LEAST_AGREEMENT * len(said):
                settled.append((line, float(values[counts.argmax()].round(6)), False))
        return settled

    def notices(self, found: Spread | None, known: set[Line]) -> list[Notice]:
        if found is None:
            return []
        return contradictions(self.lines, self.slopes, found) + unlabelled(self.lines, self.slopes, found, known)
