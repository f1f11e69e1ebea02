"""Heights printed in gaps of the contours."""

import numpy as np

from models.arrays import Array, cross, distances_along, dot, unit
from models.numerals.strips import NumberBox
from models.synthetic import lettering
from models.synthetic.draft import Draft
from models.synthetic.plate import BLANK, rectangle

TALLEST_PX = 34


def draw_numbers(draft: Draft, contours: list[tuple[Array, str]]) -> list[tuple[NumberBox, str]]:
    """Each contour comes with the text of its height."""
    dice, style = draft.dice, draft.style
    hand = lettering.Hand.random(dice, draft.fonts)
    height_px = min(4 + style.stroke_px * dice.log_uniform(2.2, 9 if style.spacing_px < 14 else 13), TALLEST_PX)
    margin_px = height_px * dice.uniform(0.1, 1.3)
    clears_neighbours, ladder_share = dice.chance(0.4), dice.pick([0, 0.3, 0.6])
    has_contours_pen = height_px > 5 * style.stroke_px and dice.chance(0.5)
    ink = "black" if dice.chance(0.08) else "relief"
    numbers: list[tuple[NumberBox, str]] = []
    pictures = []
    for _ in range(draft.count(style.numbers_per_square * np.clip(11 / style.spacing_px, 0.3, 1)) + 1):
        line, text = dice.pick(contours)
        middle = int(dice.integers(len(line)))
        if numbers and dice.chance(ladder_share):
            last = numbers[-1][0]
            aside = last.heading[::-1] * (-1, 1) * height_px * 1.3 + dice.normal(0, 0.3 * height_px, 2)
            line, text, middle = _nearest(contours, last.centre + aside)
        picture = hand.write(text)
        if has_contours_pen:
            picture = lettering.in_one_pen(picture, style.stroke_px / height_px)
        length_px = height_px * picture.shape[1] / picture.shape[0]
        along = distances_along(line)
        gap = line[np.abs(along - along[middle]) < length_px / 2 + margin_px]
        if len(gap) < 3 or np.hypot(*(gap[-1] - gap[0])) < 0.7 * (length_px + 2 * margin_px):
            continue
        # Set by hand, a number sits a little askew.
        heading = unit(unit(gap[-1] - gap[0]) + dice.normal(0, 0.06, 2)) * dice.pick([-1, 1])
        box = NumberBox(gap.mean(axis=0) + dice.normal(0, 0.06 * height_px, 2), heading, length_px + 2, height_px + 2)
        if any(_overlap(box, other) or _overlap(other, box) for other, _ in numbers):
            continue
        draft.plates["relief"].stroke([gap], style.index_stroke_px + 1, BLANK)
        if clears_neighbours:
            draft.blank_out(rectangle(*box), ["relief"])
        numbers.append((box, text))
        pictures.append(picture)
    for (box, _), picture in zip(numbers, pictures, strict=True):
        draft.plates[ink].stamp(picture, box.centre, box.heading, height_px)
    return numbers


def _nearest(contours: list[tuple[Array, str]], place: Array) -> tuple[Array, str, int]:
    line, text = min(contours, key=lambda contour: np.abs(contour[0][::3] - place).sum(axis=1).min())
    return line, text, int(np.hypot(*(line - place).T).argmin())


def _overlap(box: NumberBox, other: NumberBox) -> bool:
    """Whether the middle line of the other comes into this one's row of print."""
    offsets = other.centre + np.linspace(-0.5, 0.5, 7)[:, None] * other.heading * other.length_px - box.centre
    is_beside = np.abs(dot(offsets, box.heading)) < (box.length_px + box.height_px) / 2
    return bool((is_beside & (np.abs(cross(offsets, box.heading)) < 0.9 * box.height_px)).any())
