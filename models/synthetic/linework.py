"""Lines that are not contours: grids, roads, boundaries and streams."""

from collections.abc import Callable

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from models.arrays import Array, normals, resample, values_at
from models.synthetic.areas import CIRCLE
from models.synthetic.draft import Draft
from models.synthetic.plate import BLANK, Plate, dashes, pieces
from models.synthetic.terrain import CELL_PX, level_lines


def draw_grids(draft: Draft) -> None:
    dice = draft.dice
    reach_px = float(np.hypot(*draft.shape_px))
    for _ in range(dice.pick([0, 0, 1, 1, 1, 2])):
        plate, width_px = draft.plate_for_detail("black", "black", "red", "water"), draft.pen_px()
        angle = dice.normal(0, dice.pick([0.002, 0.03, 0.4]))
        pitch_px, origin = dice.log_uniform(90, 500), draft.places(1)[0]
        is_dashed = dice.chance(0.15)
        for turn in (angle, angle + np.pi / 2):
            along = np.array([np.cos(turn), np.sin(turn)])
            for offset_px in np.arange(-reach_px, reach_px, pitch_px):
                line = origin + offset_px * along[::-1] * (-1, 1) + np.outer([-1, 1], along) * reach_px
                plate.stroke(dashes(line, [14, 6]) if is_dashed else [line], width_px)


def draw_field_lines(draft: Draft) -> None:
    """Ruled in long, thin dashes, square to the sheet. On a palette of few inks, thin red comes out brown."""
    dice, style = draft.dice, draft.style
    if not dice.chance(0.6 if style.is_classified else 0.08):
        return
    width_px, slant = style.stroke_px * dice.uniform(0.6, 1.1), dice.normal(0, 0.02)
    pattern = style.stroke_px * dice.uniform((8, 2), (24, 5))
    for corner in draft.places(draft.count(3)):
        heading = np.array(dice.pick([(1, slant), (-slant, 1)])) * dice.pick([-1, 1])
        brown_share = dice.random() if style.is_classified else 0
        for dash in dashes(corner + np.outer([0, dice.uniform(80, 500)], heading), pattern):
            draft.plates["relief" if dice.chance(brown_share) else "red"].stroke([dash], width_px)


def draw_roads(draft: Draft) -> None:
    dice = draft.dice
    for _ in range(draft.count(2.6 if draft.style.has_contours else 7)):
        path = draft.route(dice.log_uniform(150, 1200), dice.pick([0, 0, 0.15, 0.35, 0.7]))
        sign = dice.pick([_plain, _hairline, _crossed, _walled, _avenue, _highway, _track, *[_broken, _double] * 2])
        inks = ("black", "black", "black", "black", "red")
        # A plain line in the contours' own ink is a contour, however straight.
        is_plain = sign in (_plain, _hairline, _highway)
        plate = draft.plates[dice.pick(inks)] if is_plain else draft.plate_for_detail(*inks)
        sign(draft, plate, path)
        if sign in (_plain, _hairline) and dice.chance(0.5):  # tracks and ditches fork; contours never do
            fork = draft.route(dice.log_uniform(80, 400), 0.3)
            sign(draft, plate, fork - fork[0] + dice.pick(list(path)))


def build_earthworks(draft: Draft) -> list[Array]:
    """Raise embankments and dig cuttings, which the contours then hug. Returns the courses of their roads."""
    dice, style, shape = draft.dice, draft.style, draft.terrain.heights.shape
    if style.spacing_px < 12 or not style.ink_tells:
        return []
    courses = [draft.route(dice.uniform(300, 1000), dice.pick([0, 0.15, 0.3])) for _ in range(draft.count(0.7))]
    for course in courses:
        beside = cv2.polylines(np.ones(shape, np.uint8), [(course / CELL_PX).astype(np.int32)], False, 0)
        away_px = CELL_PX * cv2.GaussianBlur(cv2.distanceTransform(beside, cv2.DIST_L2, 0).clip(max=1e3), (0, 0), 1)
        crown_px, slope_px = style.stroke_px * dice.uniform(2.5, 4) + 1, style.stroke_px * dice.uniform(2, 4) + 3
        rise = dice.normal(0.4, 0.5) + 0.5 * dice.field(shape, dice.log_uniform(25, 80))
        draft.terrain.raise_by(rise * np.clip(1 - (away_px - crown_px) / slope_px, 0, 1))
    return courses


def draw_embanked_roads(draft: Draft, courses: list[Array]) -> None:
    for course in courses:
        draft.dice.pick([_highway, _highway, _double, _crossed])(draft, draft.plates["black"], course)


def draw_lookalikes(draft: Draft) -> None:
    """Tracks, walls and boundaries that follow the ground, so that only ink or pattern tells."""
    dice = draft.dice
    signs = [_dash_dotted, _double, _double, _highway, _walled, _walled]
    signs += [_plain, _plain, _hairline, _hairline, _broken, _broken] if draft.style.ink_tells else []
    for _ in range(draft.count(1.4)):
        path, side = [draft.places(1)[0]], dice.pick([(-1, 1), (1, -1)])
        heading, drift = np.zeros(2), dice.normal(0, 0.3)
        for _ in range(dice.integers(25, 90)):
            downhill = draft.terrain.downhill(path[-1])
            heading = 0.7 * heading + 0.3 * (downhill[::-1] * side + drift * downhill)
            path.append(path[-1] + 5 * heading)
        plate = draft.plates[dice.pick(["black", "black", "water"])]
        dice.pick(signs)(draft, plate, np.array(path))


def draw_terraces(draft: Draft) -> None:
    """Walls and tracks that keep to one height between the contours, for a long way."""
    dice, terrain = draft.dice, draft.terrain
    if draft.style.spacing_px < 4 * draft.style.stroke_px or not dice.chance(0.1 if draft.style.ink_tells else 0.6):
        return
    ground = terrain.heights + dice.uniform(0.1, 0.6) * dice.field(terrain.heights.shape, 70)
    for place in draft.places(draft.count(3)):
        sign = dice.pick([_walled, _walled, _track])
        for line in level_lines(ground, float(values_at(ground, place, CELL_PX)))[:2]:
            start = dice.integers(len(line) // 2)
            path = line[start : start + dice.integers(60, 350)]
            if len(path) > 40:
                sign(draft, draft.plates["black"], gaussian_filter1d(path, 4, axis=0, mode="nearest"))


def draw_overprints(draft: Draft, contours: list[Array]) -> None:
    """Roads, streams and boundaries that fall in with a contour, hide it for a while, and leave it again."""
    dice = draft.dice
    if not draft.style.ink_tells:
        return
    for _ in range(draft.count(1.6) if contours else 0):
        line = dice.pick(contours)
        start = dice.integers(len(line) - 4)
        shared = resample(line[start : start + int(dice.log_uniform(6, 45))], 3)
        if dice.chance(0.4):
            shared = np.linspace(shared[0], shared[-1], len(shared))
        arms = [draft.route(dice.log_uniform(60, 400), dice.pick([0, 0.15, 0.35])) for _ in range(2)]
        before, after = (
            leaving(arm, side, dice.normal(0, 0.4)) for arm, side in zip(arms, (shared[::-1], shared), strict=True)
        )
        path = gaussian_filter1d(np.vstack([before[::-1], shared, after]), 2, axis=0, mode="nearest")
        sign = dice.pick([_plain, _plain, _plain, _broken, _dash_dotted, _double, _double, _crossed, _avenue, _highway])
        plate = draft.plates[dice.pick(["black", "black", "black", "water"])]
        sign(draft, plate, path + dice.normal(0, 0.4 * draft.style.stroke_px, 2))


def leaving(route: Array, line: Array, turn: float) -> Array:
    """The route, moved and turned to carry on from the line's end."""
    places, (before, end) = route @ (1, 1j), line[-2:] @ (1, 1j)
    places = end + (places[1:] - places[0]) * np.exp(1j * (np.angle((end - before) / (places[1] - places[0])) + turn))
    return np.column_stack([places.real, places.imag])


def _avenue(draft: Draft, plate: Plate, path: Array) -> None:
    radius_px = draft.style.stroke_px * draft.dice.uniform(0.7, 1.3) + 1
    trees = resample(path, radius_px * draft.dice.uniform(3.5, 7))
    plate.stroke(trees[:, None] + CIRCLE * radius_px, draft.pen_px() * 0.8)


def _plain(draft: Draft, plate: Plate, path: Array) -> None:
    plate.stroke([path], draft.pen_px() * draft.dice.pick([1, 1, 1, 2.2]))


def _hairline(draft: Draft, plate: Plate, path: Array) -> None:
    """Parcel lines print so thin that they take on the paper's tint."""
    plate.stroke([path], draft.style.stroke_px * draft.dice.uniform(0.3, 0.7), int(draft.dice.uniform(90, 220)))


def _broken(draft: Draft, plate: Plate, path: Array) -> None:
    width_px = draft.pen_px()
    dash_px, gap_px = draft.dice.log_uniform(5, 26), width_px + draft.dice.uniform(2, 7)
    pattern = draft.dice.pick([[dash_px, gap_px], [dash_px, gap_px], [dash_px, gap_px, 0.5, gap_px], [0.5, gap_px]])
    plate.stroke(dashes(path, pattern), width_px)


def _dash_dotted(draft: Draft, plate: Plate, path: Array) -> None:
    width_px = draft.pen_px()
    gap_px = width_px + draft.dice.uniform(2, 6)
    dots = [0.5, gap_px] * draft.dice.pick([1, 1, 2])
    plate.stroke(dashes(path, [draft.dice.uniform(6, 25), gap_px, *dots]), width_px)


def _walled(draft: Draft, plate: Plate, path: Array) -> None:
    """Walls and terraces: dashes, with a tooth on some or all."""
    dice, width_px = draft.dice, draft.pen_px()
    stones = dashes(path, [width_px * dice.uniform(5, 18), width_px * dice.uniform(1.8, 5) + 1])
    tooth_px = (width_px * dice.uniform(2, 5) + 1) * dice.pick([-1, 1])
    plate.stroke(stones, width_px)
    for piece in stones[:: dice.pick([1, 1, 2])]:
        foot = piece.mean(axis=0)
        plate.stroke([np.stack([foot, foot + normals(piece)[1] * tooth_px])], width_px)


def _track(draft: Draft, plate: Plate, path: Array) -> None:
    """Two rows of dashes, which would each pass for an intermediate contour."""
    dice, width_px = draft.dice, draft.pen_px()
    apart_px, pattern = width_px * dice.uniform(2, 4.5), width_px * dice.uniform((5, 2), (20, 4.5))
    for side in (-1, 1):
        plate.stroke(dashes(path + side * apart_px / 2 * normals(path), pattern), width_px)


def _double(draft: Draft, plate: Plate, path: Array) -> None:
    dice = draft.dice
    casing_px = draft.pen_px() * 0.8
    width_px = casing_px + dice.log_uniform(1.8, 11)
    if dice.chance(0.5):
        draft.plates["relief"].stroke([path], width_px, BLANK)
    if dice.chance(0.5):
        filling = [path] if dice.chance(0.8) else dashes(path, [20, 20])
        draft.plates[dice.pick(["relief", "relief", "red", "fill"])].stroke(filling, width_px)
    sides = [path + side * width_px / 2 * normals(path) for side in (-1, 1)]
    if dice.chance(0.35):
        pattern = [dice.log_uniform(6, 45), casing_px + dice.uniform(2, 9)]
        sides = dashes(sides[0], pattern) + dice.pick([dashes(sides[1], pattern), sides[1:]])
    plate.stroke(sides, casing_px)


def _highway(draft: Draft, plate: Plate, path: Array) -> None:
    """Filled in a warm ink between heavy casings, and often on an embankment."""
    dice, stroke_px = draft.dice, draft.style.stroke_px
    width_px = stroke_px * dice.uniform(2, 4.5)
    draft.plates[dice.pick(["relief", "relief", "red"])].stroke([path], width_px)
    plate.stroke([path + side * width_px / 2 * normals(path) for side in (-1, 1)], stroke_px * dice.uniform(0.6, 1.3))
    if dice.chance(0.3):
        posts = resample(path, stroke_px * dice.uniform(3, 6))
        for outward in (normals(posts), -normals(posts)):
            feet = posts + outward * width_px / 2
            plate.stroke(np.stack([feet, feet + outward * stroke_px * 2.5], axis=1), stroke_px * 0.7)


def _crossed(draft: Draft, plate: Plate, path: Array) -> None:
    """Railways, fences and rows of trees."""
    width_px = draft.pen_px()
    posts = resample(path, draft.dice.log_uniform(7, 40))
    reach = normals(posts) * (width_px + draft.dice.uniform(1, 3))
    plate.stroke([path], width_px)
    if draft.dice.chance(0.6):
        plate.stroke(np.stack([posts - reach, posts + reach], axis=1), width_px)
    else:
        plate.dots(posts, width_px + 3)


def _braided(draft: Draft, plate: Plate, path: Array) -> None:
    """A stream whose two banks part and meet."""
    half_width_px = np.maximum(draft.dice.field((2, len(path)), 4) * 1.5 + 1.5, 0)[..., None]
    plate.stroke(path + half_width_px * normals(path) * [[[-1]], [[1]]], draft.pen_px())


def stream_sign(draft: Draft) -> Callable[[Draft, Plate, Array], None]:
    return draft.dice.pick([_plain, _plain, _plain, _broken, _dash_dotted, _braided])


def draw_streams(draft: Draft) -> None:
    dice, valleys = draft.dice, draft.terrain.valleys
    springs = draft.places(draft.count(dice.pick([0, 1.5, 4])))
    courses = [stream[dice.integers(0, 20) :] for stream in draft.terrain.streams(springs, 90)]
    if valleys and dice.chance(0.85):
        courses = [resample(valley, 4) for valley in valleys[: int(len(valleys) * dice.random()) + 1]]
    for _ in range(draft.count(1.8) if draft.style.ink_tells else 0):  # on a plain they wander where they like
        route = draft.route(dice.uniform(150, 700), dice.uniform(0.2, 0.8))
        courses += [piece for piece in pieces(route, draft.terrain.spacing_px(route) > 22) if len(piece) > 20]
    plate, draw = draft.plates[dice.pick(["water", "water", "black"])], stream_sign(draft)
    wiggle_px = dice.pick([0, 0, 0.6, 1.4, 2.2])
    for course in courses:
        draw(draft, plate, course + dice.field((2, len(course)), 2).T * wiggle_px)
