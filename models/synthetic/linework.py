"""Lines that are not contours: grids, roads, streams, gullies and rocks."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from skimage.measure import find_contours

from models.arrays import Array, normals, resample, values_at
from models.synthetic.areas import CIRCLE
from models.synthetic.draft import Draft
from models.synthetic.plate import BLANK, Plate, dashes
from models.synthetic.terrain import CELL_PX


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


def draw_roads(draft: Draft) -> None:
    dice = draft.dice
    for _ in range(draft.count(2.6 if draft.style.has_contours else 7)):
        path = draft.route(dice.log_uniform(150, 1200), dice.pick([0, 0, 0.15, 0.35, 0.7]))
        sign = dice.pick([_plain, _hairline, _broken, _broken, _double, _double, _double, _crossed, _walled, _avenue])
        inks = ("black", "black", "black", "black", "red")
        # A plain line in the contours' own ink is a contour, however straight.
        plate = draft.plates[dice.pick(inks)] if sign in (_plain, _hairline) else draft.plate_for_detail(*inks)
        sign(draft, plate, path)
        if sign in (_plain, _hairline) and dice.chance(0.5):  # tracks and ditches fork; contours never do
            fork = draft.route(dice.log_uniform(80, 400), 0.3)
            sign(draft, plate, fork - fork[0] + dice.pick(list(path)))


def draw_lookalikes(draft: Draft) -> None:
    """Tracks, walls and boundaries that follow the ground, so that only ink or pattern tells."""
    dice = draft.dice
    ink_tells = not draft.style.is_monochrome and np.ptp(draft.style.inks["relief"]) > 0.2
    signs = [_dash_dotted, _double, _double, _walled, _walled]
    signs += [_plain, _hairline, _hairline, _broken, _broken] if ink_tells else []
    for _ in range(draft.count(1.4)):
        path, side = [draft.places(1)[0]], dice.pick([(-1, 1), (1, -1)])
        heading, drift = np.zeros(2), dice.normal(0, 0.3)
        for _ in range(dice.integers(25, 90)):
            downhill = draft.terrain.downhill(path[-1])
            heading = 0.7 * heading + 0.3 * (downhill[::-1] * side + drift * downhill)
            path.append(path[-1] + 5 * heading)
        plate = draft.plates[dice.pick(["black", "black", "water"])]
        dice.pick(signs)(draft, plate, np.array(path))


def draw_overprints(draft: Draft, contours: list[Array]) -> None:
    """Roads, streams and boundaries that fall in with a contour, hide it for a while, and leave it again."""
    dice = draft.dice
    if draft.style.is_monochrome or np.ptp(draft.style.inks["relief"]) < 0.2:
        return
    for _ in range(draft.count(1.6) if contours else 0):
        line = dice.pick(contours)
        start = dice.integers(len(line) - 4)
        shared = resample(line[start : start + int(dice.log_uniform(6, 45))], 3)
        if dice.chance(0.4):
            shared = np.linspace(shared[0], shared[-1], len(shared))
        arms = [draft.route(dice.log_uniform(60, 400), dice.pick([0, 0.15, 0.35])) for _ in range(2)]
        before, after = (
            _leaving(arm, side, dice.normal(0, 0.4)) for arm, side in zip(arms, (shared[::-1], shared), strict=True)
        )
        path = gaussian_filter1d(np.vstack([before[::-1], shared, after]), 2, axis=0, mode="nearest")
        sign = dice.pick([_plain, _plain, _plain, _broken, _dash_dotted, _double, _double, _crossed, _avenue])
        plate = draft.plates[dice.pick(["black", "black", "black", "water"])]
        sign(draft, plate, path + dice.normal(0, 0.4 * draft.style.stroke_px, 2))


def _leaving(route: Array, line: Array, turn: float) -> Array:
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
    pieces = dashes(path, [width_px * dice.uniform(5, 12), width_px * dice.uniform(2, 4) + 1])
    tooth_px = width_px * dice.uniform(2, 4) + 1
    plate.stroke(pieces, width_px)
    for piece in pieces[:: dice.pick([1, 1, 2])]:
        foot = piece.mean(axis=0)
        plate.stroke([np.stack([foot, foot + normals(piece)[1] * tooth_px])], width_px)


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


def draw_streams(draft: Draft) -> None:
    dice, valleys = draft.dice, draft.terrain.valleys
    springs = draft.places(draft.count(dice.pick([0, 1.5, 4])))
    courses = [stream[dice.integers(0, 20) :] for stream in draft.terrain.streams(springs, 90)]
    if valleys and dice.chance(0.85):
        courses = [resample(valley, 4) for valley in valleys[: int(len(valleys) * dice.random()) + 1]]
    plate = draft.plates[dice.pick(["water", "water", "water", "black"])]
    draw = dice.pick([_plain, _plain, _plain, _broken, _dash_dotted, _braided])
    wiggle_px = dice.pick([0, 0, 0.6, 1.4])
    for course in courses:
        draw(draft, plate, course + dice.field((2, len(course)), 2).T * wiggle_px)


def draw_gorges(draft: Draft) -> None:
    """A stream between two toothed banks, at which the contours stop."""
    dice, stroke_px = draft.dice, draft.style.stroke_px
    for _ in range(draft.count(0.2)):
        spine = resample(draft.route(dice.uniform(80, 400), 0.3), stroke_px * dice.uniform(1.8, 3) + 1)
        across, tooth_px = normals(spine), stroke_px * dice.uniform(1, 2) + 1
        rims = [spine + side * across * tooth_px * dice.uniform(1.6, 3) for side in (-1, 1)]
        draft.end_contours_in(np.vstack([rims[0], rims[1][::-1]]))
        dice.pick([_plain, _braided])(draft, draft.plates["water"], spine)
        draft.plates["relief"].stroke(rims, stroke_px * 0.8)
        for rim, inward in zip(rims, (across, -across), strict=True):
            along = inward[:, ::-1] * (-1, 1) * stroke_px * 0.7
            draft.plates["relief"].fill(np.stack([rim - along, rim + inward * tooth_px, rim + along], axis=1))


def draw_scarps(draft: Draft) -> None:
    """Gullies, embankments and rock: toothed lines, mostly in the contours' own ink."""
    dice, stroke_px = draft.dice, draft.style.stroke_px
    if dice.chance(0.55):
        return
    plate = draft.plates[dice.pick(["relief", "relief", "relief", "black"])]
    for _ in range(draft.count(2.5)):
        if dice.chance(0.5):
            spine = draft.terrain.streams(draft.places(1), int(dice.integers(8, 60)))[0]
        else:
            spine = draft.route(dice.uniform(30, 160), 0.5)
        spine = resample(spine, stroke_px * dice.uniform(1.4, 2.5) + 1)
        across, tooth_px = normals(spine), stroke_px * dice.uniform(1.2, 3.5) + 1.5
        sign = dice.pick(["gully", "bank", "rock", "ravine"])
        taper = np.sin(np.linspace(0.1, 3, len(spine)))[:, None]
        if sign == "ravine":
            fork = draft.route(dice.uniform(20, 70), 0.15)
            fork = _leaving(fork, spine[::-1][: len(spine) // 2 + 1], dice.normal(0, 0.5))
            for branch in (spine, fork[::-1]):
                for third in range(1, 4):
                    plate.stroke([branch[len(branch) * (third - 1) // 3 :]], stroke_px * (0.5 + third / 2))
        elif sign == "rock":
            feet = np.repeat(spine, 2, axis=0) + dice.normal(0, 2.5, (2 * len(spine), 2))
            reach = np.repeat(across, 2, axis=0) + dice.normal(0, 0.45, feet.shape)
            plate.stroke(np.stack([feet, feet + reach * tooth_px * 1.6], axis=1), stroke_px * 0.7)
        else:
            rims = [(spine + side * across * taper * tooth_px * 1.4, -side) for side in (-1, 1)]
            if sign == "gully" and dice.chance(0.6):
                plate.fill([np.vstack([rims[0][0], rims[1][0][::-1]])], BLANK)
            for rim, inward in rims if sign == "gully" else [(spine, 1)]:
                plate.stroke([rim], stroke_px * 0.8)
                teeth = np.stack([rim, rim + inward * across * tooth_px], axis=1)
                plate.stroke(teeth, stroke_px * 0.7)


def draw_hachures(draft: Draft) -> None:
    """Relief as rows of strokes down the slope, as on sheets that have no contours."""
    dice, terrain = draft.dice, draft.terrain
    pitch_px, length_px = dice.uniform(2.6, 6), dice.log_uniform(7, 32)
    area = dice.patches(terrain.heights.shape, 50, dice.uniform(0.2, 0.95))
    plate = draft.plates[dice.pick(["black", "relief"])]
    row_height = length_px / draft.style.spacing_px
    for level in np.arange(terrain.heights.min(), terrain.heights.max(), row_height):
        for cells in find_contours(terrain.heights, level):
            tops = resample((cells[:, ::-1] + 0.5) * CELL_PX, pitch_px)
            tops = tops[values_at(area, tops, CELL_PX)]
            half_px = np.minimum(terrain.spacing_px(tops) * row_height, 1.6 * length_px)[:, None] * 0.45
            middles = tops + terrain.downhill(tops) * half_px
            strokes = np.stack([tops, middles, middles + terrain.downhill(middles) * half_px], axis=1)
            plate.stroke(strokes, pitch_px * dice.uniform(0.22, 0.45))
