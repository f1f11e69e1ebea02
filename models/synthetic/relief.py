"""Contours, with their numbers and slope ticks, and the truth about them."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from models.arrays import Array, Kind, distances_along, resample, values_at
from models.numerals.strips import NumberBox
from models.synthetic.draft import Draft
from models.synthetic.numbering import draw_numbers
from models.synthetic.plate import BLANK, dashes, pieces
from models.synthetic.terrain import CELL_PX, level_lines

# In contour intervals. Neighbours never touch.
MOST_TREMOR = 0.2


@dataclass
class TrueContour:
    """It runs on through numbers, dashes and damage."""

    points: Array
    kind: Kind
    elevation: float


@dataclass
class Relief:
    contours: list[TrueContour] = field(default_factory=list)
    numbers: list[tuple[NumberBox, str]] = field(default_factory=list)
    ticks: list[Array] = field(default_factory=list)  # from the contour, downhill


def trace_contours(draft: Draft) -> list[TrueContour]:
    dice, style, terrain = draft.dice, draft.style, draft.terrain
    interval = dice.pick([0.5, 1, 1, 2, 2.5, 5, 5, 10, 20, 25, 40, 50])
    lowest = int(terrain.heights.min()) - 1
    datum = 5 * (int(dice.integers(2, min(200, int(1200 / interval)))) - lowest // 5)
    index_every = dice.pick([4, 5, 5, 5, 5, 5, 10, 0])
    has_intermediates, thins_out_on_cliffs = dice.chance(0.5), dice.chance(0.3)
    roomy_px = max(style.spacing_px * dice.uniform(0.9, 2.2), 6 * style.stroke_px)
    shortest_px = 9 + 6 * style.stroke_px
    is_angular = style.spacing_px > 12 and dice.chance(0.15)  # plotted from a few surveyed points
    tremors = _tremors(draft)
    contours = []
    for level in np.arange(lowest, terrain.heights.max(), 0.5 if has_intermediates else 1):
        kind: Kind = "regular"
        if level % 1:
            kind = "intermediate"
        elif style.has_form_lines:
            kind = "form"
        elif index_every and (level + datum) % index_every == 0:
            kind = "index"
        for line in level_lines(terrain.heights + tremors[int(level) % len(tremors)], level):
            if is_angular:
                line = resample(cv2.approxPolyDP(line.astype(np.float32), 1.3, False)[:, 0].astype(float), CELL_PX)
            kept = values_at(draft.no_contours, line, CELL_PX) == 0
            least_px = shortest_px
            if kind == "intermediate":
                kept &= _smoothed(terrain.spacing_px(line) > roomy_px)
                least_px *= 2.5
            elif kind != "index" and thins_out_on_cliffs:
                kept &= _smoothed(terrain.spacing_px(line) > style.stroke_px * 1.3 + 0.8)
            contours += [
                TrueContour(piece, kind, float((level + datum) * interval))
                for piece in pieces(line, kept)
                if distances_along(piece)[-1] > least_px
            ]
    return contours


def _tremors(draft: Draft) -> list[Array]:
    """Height errors for neighbouring contours. A pen draws each on its own, so they come closer and part again."""
    dice, gradient = draft.dice, draft.terrain.gradient
    slip_px, cell = dice.pick([0, dice.uniform(0.2, 0.9)]), dice.log_uniform(4, 16)
    slip = np.minimum(slip_px * np.hypot(gradient[..., 0], gradient[..., 1]), MOST_TREMOR / 1.5)
    return [slip * dice.field(slip.shape, cell).clip(-1.5, 1.5) for _ in range(3)]


def _smoothed(flags: Array) -> Array:
    return np.convolve(np.pad(flags, 7, "edge"), np.ones(15), "valid") > 7


def draw_relief(draft: Draft, contours: list[TrueContour]) -> Relief:
    dice, style, plate = draft.dice, draft.style, draft.plates["relief"]
    relief = Relief(contours)
    dash_px = style.stroke_px * dice.log_uniform(3, 16) + 3
    gap_px = style.stroke_px * dice.uniform(1.5, 3) + dice.uniform(1, 4)
    thinning = dice.uniform(0.65, 1)
    for contour in contours:
        lines, width_px = [contour.points], style.stroke_px * dice.uniform(0.92, 1.08)
        if contour.kind == "index":
            width_px = style.index_stroke_px
        elif contour.kind == "intermediate":
            lines, width_px = dashes(contour.points, [dash_px, gap_px]), width_px * thinning
        elif contour.kind == "form":
            pattern = np.column_stack([dice.uniform(8, 50, 6), dice.uniform(1, 5, 6) + width_px])
            lines = dashes(contour.points, pattern.ravel())
        plate.stroke(lines, width_px)
    if contours:
        _break_strokes(draft, contours)
        relief.ticks = _draw_ticks(draft, contours)
        # Heavy contours are numbered more often.
        numbered = contours + 4 * [contour for contour in contours if contour.kind == "index"]
        relief.numbers = draw_numbers(draft, [(contour.points, f"{contour.elevation:g}") for contour in numbered])
    return relief


def _break_strokes(draft: Draft, contours: list[TrueContour]) -> None:
    """Flaked ink."""
    dice = draft.dice
    for _ in range(draft.count(25 * draft.style.wear**2)):
        line = dice.pick(contours).points
        start = dice.integers(len(line) - 1)
        stretch = line[start : start + int(dice.log_uniform(2, 9))]
        tone = int(dice.pick([BLANK, BLANK, 70]))
        draft.plates["relief"].stroke([stretch], draft.style.index_stroke_px + 0.7, tone)


def _draw_ticks(draft: Draft, contours: list[TrueContour]) -> list[Array]:
    dice, style = draft.dice, draft.style
    if dice.chance(0.45):
        return []
    feet = [dice.pick(list(dice.pick(contours).points[::5])) for _ in range(draft.count(7) + 1)]
    for contour in contours:
        if len(contour.points) < 120 and dice.chance(0.06):  # a hollow, ticked all round
            feet += list(contour.points[::7])
    length_px = style.stroke_px * dice.uniform(1.8, 3.5) + dice.uniform(2, 4)
    starts = np.array(feet)
    starts = starts[draft.terrain.spacing_px(starts) > length_px * 1.2]
    ticks = list(np.stack([starts, starts + length_px * draft.terrain.downhill(starts)], axis=1))
    draft.plates["relief"].stroke(ticks, style.stroke_px * dice.uniform(0.7, 1))
    return ticks
