"""Lakes, villages, woods, point symbols and names."""

from collections.abc import Sequence

import cv2
import numpy as np

from models.arrays import Array, resample, values_at
from models.synthetic import lettering
from models.synthetic.draft import Draft
from models.synthetic.plate import dashes, rectangle
from models.synthetic.terrain import CELL_PX, level_lines

CIRCLE = np.column_stack([f(np.linspace(0, 2 * np.pi, 13)) for f in (np.cos, np.sin)])
SYMBOLS: Sequence[Sequence[Array]] = (
    [CIRCLE],
    [CIRCLE],
    [CIRCLE * 0.1],
    [CIRCLE * 0.7, np.array([[0, 0.7], [0, 2], [1, 2]])],
    [np.array([[-1, 0], [1, 0]]), np.array([[0, -1], [0, 1]])],
    [np.array([[-1, 1], [0, -1], [1, 1], [-1, 1]])],
    [np.array([[x, 0], [1.5 * x, abs(x) - 1.5]]) for x in (-1, -0.4, 0.4, 1)],
    [np.array([[-3, 0], [3, 0]]), np.array([[-2, 1], [2, 1]])],
    [CIRCLE[6:]],
    [np.array([[-1, 0], [0, -1], [1, 0]]), np.array([[0, -1], [0, 0.6]])],
    [np.array([[-1, -1], [0, 0], [1, -1]]), np.array([[0, 0], [0, 1]])],
)


def draw_lakes(draft: Draft) -> None:
    dice, heights = draft.dice, draft.terrain.heights
    if draft.terrain.water.any():
        _draw_water(draft, cv2.GaussianBlur((~draft.terrain.water).astype(np.float32), (0, 0), 1), 0.5)
    elif dice.chance((0.04 if draft.style.is_monochrome else 0.11) * min(draft.style.clutter, 1)):
        ground = heights + dice.uniform(0, 1.5) * dice.field(heights.shape, dice.log_uniform(10, 40))
        _draw_water(draft, ground, float(np.quantile(ground, dice.uniform(0.02, 0.22))))


def _draw_water(draft: Draft, ground: Array, level: float) -> None:
    dice = draft.dice
    draft.no_contours[ground < level] = 1
    draft.plates["lake"].cover(ground < level)
    shore_plate = draft.plates[dice.pick(["water", "water", "black"])]
    shore_plate.stroke(level_lines(ground, level), draft.pen_px())
    if dice.chance(0.15):  # water-lining
        for depth_px in (4, 9, 16):
            shore = level_lines(ground, level - depth_px / draft.style.spacing_px)
            draft.plates["water"].stroke(shore, 0.9)


def draw_villages(draft: Draft) -> None:
    dice = draft.dice
    for centre in draft.places(draft.count(0.35)):
        heading, block_px = dice.heading(), dice.log_uniform(11, 45)
        radius_px, street_px = dice.uniform(25, 110), dice.uniform(2.5, 7)
        filling = dice.pick(["relief", "relief", "fill", "black", None, None])
        outline_plate, hides_contours = draft.plate_for_detail("black"), dice.chance(0.6)
        crookedness, outline_px = dice.uniform(0.03, 0.15), draft.style.stroke_px * dice.uniform(0.6, 1.3)
        house_px = draft.style.stroke_px * dice.uniform(1.8, 3) + 1
        steps = np.arange(-radius_px, radius_px, block_px)
        for offset in np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2):
            if np.hypot(*offset) > radius_px * dice.uniform(0.5, 1.1):
                continue
            middle = centre + offset[0] * heading + offset[1] * heading[::-1] * (-1, 1)
            block = rectangle(middle, heading, block_px - street_px, block_px - street_px)
            block[:4] += dice.normal(0, block_px * crookedness, (4, 2))
            block[4] = block[0]
            if hides_contours or filling in ("relief", "black"):
                draft.end_contours_in(rectangle(middle, heading, block_px, block_px))
            if filling:
                draft.plates[filling].fill([block])
            outline_plate.stroke([block], outline_px)
            houses = middle + dice.uniform(-0.35, 0.35, (dice.integers(0, 5), 2)) * block_px
            draft.plates["black"].fill(rectangle(house, heading, house_px, 0.7 * house_px) for house in houses)


def draw_cover(draft: Draft) -> None:
    """Woods, marsh and sand: tints, dotted edges and scattered signs."""
    dice, shape = draft.dice, draft.terrain.heights.shape
    for _ in range(dice.pick([0, 1, 1, 2])):
        density = dice.field(shape, dice.log_uniform(20, 110)) + 0.25 * dice.field(shape, 9)
        level = dice.uniform(-0.8, 1.2)
        if dice.chance(0.75):
            draft.plates[dice.pick(["wood"] * 5 + ["fill", "lake"])].cover(density > level)
        if dice.chance(0.35):
            width_px = draft.pen_px()
            edges = level_lines(density, level)
            if draft.style.is_monochrome or dice.chance(0.75):
                pattern = [dice.pick([0.5, 0.5, 4]), width_px + dice.uniform(2, 6)]
                edges = [dot for edge in edges for dot in dashes(edge, pattern)]
            draft.plates["black"].stroke(edges, width_px)
        if dice.chance(0.5):
            is_stipple = dice.chance(0.4)
            places = draft.places(draft.count(dice.log_uniform(300, 2500) if is_stipple else 110))
            places = places[values_at(density, places, CELL_PX) > level]
            plate = draft.plate_for_detail("black", "black", "water", "relief")
            if is_stipple:
                plate.dots(places, dice.uniform(1, 2.4))
            else:
                size_px = dice.uniform(1.8, 4)
                for part in dice.pick(SYMBOLS):
                    plate.stroke(places[:, None] + part * size_px, dice.uniform(0.8, 1.5))


def draw_symbols(draft: Draft) -> None:
    dice = draft.dice
    for place in draft.places(draft.count(7)):
        plate = draft.plate_for_detail("black", "black", "black", "water", "red")
        if dice.chance(0.04):  # a route number
            plate, radius_px = draft.plates[dice.pick(["black", "red"])], dice.uniform(9, 28)
            angles = np.linspace(0, 2 * np.pi, 40)
            plate.stroke([place + radius_px * np.column_stack([np.cos(angles), np.sin(angles)])], draft.pen_px())
            number = lettering.picture(str(dice.integers(1, 99)), lettering.pick_font(dice, draft.fonts))
            plate.stamp(number, place, np.array([1.0, 0.0]), radius_px * 0.8)
        elif dice.chance(0.06):  # a large, hatched building
            hall = rectangle(place, dice.heading(), dice.uniform(20, 70), dice.uniform(12, 30))
            pitch_px = dice.uniform(4, 7)
            top, bottom = (resample(side, pitch_px) for side in (hall[[0, 3]], hall[[1, 2]]))
            plate.stroke([hall, *map(np.stack, zip(top[2:], bottom, strict=False))], draft.pen_px())
        elif dice.chance(0.4):
            house = rectangle(place, dice.heading(), dice.uniform(4, 22), dice.uniform(4, 12))
            plate.stroke([house], draft.pen_px())
            plate.fill([house] if dice.chance(0.7) else [])
        else:
            symbol = dice.pick(SYMBOLS)
            if symbol[0] is CIRCLE:  # in the contours' ink, a ring is a hilltop
                plate, size_px = draft.plates["black"], dice.log_uniform(2, 9)
            else:
                size_px = dice.log_uniform(2, 28 if draft.style.is_monochrome else 9)
            plate.stroke([place + part * size_px for part in symbol], draft.pen_px())


def draw_names(draft: Draft) -> None:
    dice = draft.dice
    halo_share = dice.pick([0, 0, 0.15, 0.8])
    for place in draft.places(draft.count(3.5)):
        font = lettering.pick_font(dice, draft.fonts)
        height_px = dice.log_uniform(8, dice.pick([18, 28, 55]))
        heading = np.array([1.0, 0.0]) if dice.chance(0.6) else dice.heading()
        has_halo, margin_px = dice.chance(halo_share) and height_px < 24, dice.uniform(0, 5)
        plate = draft.plate_for_detail("black", "black", "black", "black", "water", "red")
        for row in range(dice.pick([1, 1, 1, 2]) if height_px < 24 else 1):
            if dice.chance(0.3):
                picture = lettering.picture(f"{dice.uniform(10, 2000):.{dice.integers(2)}f}", font)
            else:
                picture = lettering.word(dice, font)
            centre = place + row * 1.35 * height_px * heading[::-1] * (-1, 1)
            if has_halo:
                _clear_halo(draft, picture, centre, heading, height_px, margin_px)
            plate.stamp(picture, centre, heading, height_px)


def draw_spot_heights(draft: Draft) -> None:
    """Level figures in the contours' own ink, for which a whole bundle is broken."""
    dice, plate, level = draft.dice, draft.plates["relief"], np.array([1.0, 0.0])
    if dice.chance(0.65):
        return
    font, height_px = lettering.pick_font(dice, draft.fonts), draft.style.stroke_px * dice.uniform(4, 9) + 3
    for place in draft.places(draft.count(1.8)):
        picture, margin_px = lettering.picture(str(dice.integers(100, 9000)), font), dice.uniform(0, 6)
        _clear_halo(draft, picture, place, level, height_px, margin_px)
        plate.stamp(picture, place, level, height_px)


def _clear_halo(draft: Draft, text: Array, centre: Array, heading: Array, height_px: float, margin_px: float) -> None:
    length_px = height_px * text.shape[1] / text.shape[0]
    draft.blank_out(rectangle(centre, heading, length_px + margin_px, height_px + margin_px), ["relief"])
