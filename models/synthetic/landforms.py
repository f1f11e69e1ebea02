"""Relief that is drawn by signs: gorges, bluffs, crags, scarps and hachures."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from models.arrays import Array, distances_along, dot, normals, resample, values_at
from models.synthetic.areas import CIRCLE
from models.synthetic.draft import Draft
from models.synthetic.linework import leaving, stream_sign
from models.synthetic.plate import BLANK
from models.synthetic.terrain import CELL_PX, level_lines


def draw_crags(draft: Draft) -> None:
    """Patches of bare rock, at which the contours stop."""
    dice, stroke_px = draft.dice, draft.style.stroke_px
    for centre in draft.places(draft.count(0.25)):
        down = draft.terrain.downhill(centre)
        axes = np.stack([down[::-1] * (-1, 1) * dice.uniform(7, 22), down * dice.uniform(4.5, 9)]) * stroke_px
        draft.end_contours_in(centre + CIRCLE @ axes)
        spots = dice.uniform(-1, 1, (int(abs(np.linalg.det(axes)) / stroke_px**2 * dice.uniform(0.6, 1.5)), 2))
        feet = centre + spots[np.hypot(*spots.T) < 1] @ axes
        reach = (down + dice.normal(0, dice.uniform(0.2, 0.9), feet.shape)) * stroke_px
        plate = draft.plates[dice.pick(["relief", "relief", "black"])]
        plate.stroke(np.stack([feet - reach, feet + reach], axis=1), stroke_px * dice.uniform(0.6, 1))


def draw_gorges(draft: Draft) -> None:
    """A stream between two toothed banks, at which the contours stop."""
    dice, stroke_px = draft.dice, draft.style.stroke_px
    for _ in range(draft.count(0.2)):
        course = draft.route(dice.uniform(80, 400), 0.3)
        if valleys := [valley for valley in draft.terrain.valleys if distances_along(valley)[-1] > 60]:
            course = gaussian_filter1d(resample(dice.pick(valleys), 3), 3, axis=0, mode="nearest")
        spine = resample(course, stroke_px * dice.uniform(1.8, 3) + 1)
        across, tooth_px = normals(spine), stroke_px * dice.uniform(1, 2) + 1
        rims = [spine + side * across * tooth_px * dice.uniform(1.6, 3) for side in (-1, 1)]
        draft.end_contours_in(np.vstack([rims[0], rims[1][::-1]]))
        stream_sign(draft)(draft, draft.plates["water"], spine)
        for rim, inward in zip(rims, (across, -across), strict=True):
            _draw_rim(draft, rim, inward, tooth_px)


def draw_bluffs(draft: Draft) -> None:
    """A toothed rim along the slope or the shore. The contours run into it at a slant, and stop."""
    dice, stroke_px, terrain = draft.dice, draft.style.stroke_px, draft.terrain
    ground = terrain.heights + dice.uniform(0.3, 1.5) * dice.field(terrain.heights.shape, 30)
    if terrain.water.any():
        ground = cv2.distanceTransform((~terrain.water).view(np.uint8), cv2.DIST_L2, 0)
    for place in draft.places(draft.count(0.8 if terrain.water.any() else 0.15)):
        level = stroke_px * dice.uniform(1, 2.5) if terrain.water.any() else float(values_at(ground, place, CELL_PX))
        if not (lines := [line for line in level_lines(ground, level) if len(line) > 60]):
            continue
        line = dice.pick(lines)[dice.integers(30) :]
        line = gaussian_filter1d(line[: dice.integers(30, 150)], 3, axis=0, mode="nearest")
        rim, tooth_px = resample(line, stroke_px * dice.uniform(1.8, 3) + 1), stroke_px * dice.uniform(1, 2) + 1
        down = normals(rim) * np.sign(dot(normals(rim), terrain.downhill(rim)).sum())
        draft.end_contours_in(np.vstack([rim, (rim + 1.2 * tooth_px * down)[::-1]]))
        _draw_rim(draft, rim, down, tooth_px)


def _draw_rim(draft: Draft, rim: Array, down: Array, tooth_px: float) -> None:
    plate, stroke_px = draft.plates["relief"], draft.style.stroke_px
    along = down[:, ::-1] * (-1, 1) * stroke_px * draft.dice.uniform(0.4, 0.8)
    plate.stroke([rim], stroke_px * 0.8)
    plate.fill(np.stack([rim - along, rim + down * tooth_px, rim + along], axis=1))


def draw_scarps(draft: Draft) -> None:
    """Gullies, embankments and rock: toothed lines, mostly in the contours' own ink."""
    dice, stroke_px = draft.dice, draft.style.stroke_px
    if dice.chance(0.5):
        return
    plate = draft.plates[dice.pick(["relief", "relief", "relief", "black"])]
    for _ in range(draft.count(2.5)):
        if dice.chance(0.5):
            spine = draft.terrain.streams(draft.places(1), int(dice.integers(8, 60)))[0]
        else:
            spine = draft.route(dice.uniform(30, 160), 0.5)
        spine = resample(spine, stroke_px * dice.uniform(1.4, 2.5) + 1)
        across, tooth_px = normals(spine), stroke_px * dice.uniform(1.2, 3.5) + 1.5
        sign = dice.pick(["gully", "bank", "rock", "rock", "ravine"])
        taper = np.sin(np.linspace(0.1, 3, len(spine)))[:, None]
        if sign == "ravine":
            fork = draft.route(dice.uniform(20, 70), 0.15)
            fork = leaving(fork, spine[::-1][: len(spine) // 2 + 1], dice.normal(0, 0.5))
            for branch in (spine, fork[::-1]):
                for third in range(1, 4):
                    plate.stroke([branch[len(branch) * (third - 1) // 3 :]], stroke_px * (0.5 + third / 2))
        elif sign == "rock":
            count, lean, raggedness = dice.pick([1, 1, 2]), dice.uniform(-1.2, 1.2), dice.uniform(0.3, 1)
            feet = np.repeat(spine, count, axis=0) + dice.normal(0, 2.5 * raggedness, (count * len(spine), 2))
            reach = np.repeat(across * np.cos(lean) + across[:, ::-1] * (-1, 1) * np.sin(lean), count, axis=0)
            reach += dice.normal(0, 0.45 * raggedness, feet.shape)
            plate.stroke(np.stack([feet, feet + reach * tooth_px * 1.6], axis=1), stroke_px * dice.uniform(0.5, 0.9))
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
        for line in level_lines(terrain.heights, level):
            tops = resample(line, pitch_px)
            tops = tops[values_at(area, tops, CELL_PX)]
            half_px = np.minimum(terrain.spacing_px(tops) * row_height, 1.6 * length_px)[:, None] * 0.45
            middles = tops + terrain.downhill(tops) * half_px
            strokes = np.stack([tops, middles, middles + terrain.downhill(middles) * half_px], axis=1)
            plate.stroke(strokes, pitch_px * dice.uniform(0.22, 0.45))
