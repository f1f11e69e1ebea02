from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import shapely

from models.examples import example_from_sheet
from models.prediction import NUMBER, SHIPPED_WEIGHTS, STOP
from models.synthetic.chance import Dice
from models.synthetic.draft import Draft
from models.synthetic.linework import build_earthworks
from models.synthetic.sheet import draw_sheet
from models.synthetic.style import random_style
from models.synthetic.terrain import CELL_PX, Terrain


def test_a_seed_gives_one_sheet():
    first, again, other = (draw_sheet(seed, (128, 192)).image for seed in (1, 1, 2))
    assert first.shape == (128, 192, 3) and np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize("seed", range(12))
def test_true_contours_of_different_heights_never_meet_and_the_target_lies_on_them(seed):
    sheet = draw_sheet(seed, (256, 256))
    contours, example = sheet.relief.contours, example_from_sheet(sheet)
    shapes = np.array(
        [shapely.LineString(contour.points) for contour in contours if sheet.style.spacing_px <= 12], object
    )
    assert all(
        contours[a].elevation == contours[b].elevation for a, b in shapely.STRtree(shapes).query(shapes, "crosses").T
    )
    assert example.centreline.any() == bool(contours)
    for contour in contours:
        x, y = contour.points[len(contour.points) // 2].astype(int).clip(0, 255)
        assert example.centreline[y, x] > 100


@pytest.mark.parametrize("seed", range(6))
def test_stops_are_marked_where_contours_end_inside_the_picture(seed):
    sheet = draw_sheet(seed, (256, 256))
    stops = example_from_sheet(sheet).signs[..., STOP - NUMBER]
    open_lines = [
        contour.points for contour in sheet.relief.contours if not shapely.LineString(contour.points).is_closed
    ]
    ends = np.reshape([line[[0, -1]] for line in open_lines], (-1, 2))
    x, y = (ends[((ends > 4) & (ends < 252)).all(axis=1)] // 2).astype(int).T
    assert stops[y, x].all() and stops.any() == (len(x) > 0 or sheet.no_contours.any())


def plain_style(**changes):
    return replace(random_style(Dice(0)), has_contours=True, has_collar=False, clutter=1, **changes)


def test_numbers_stand_side_by_side_but_never_on_each_other():
    style, closest_heights = plain_style(spacing_px=16, stroke_px=1.6, numbers_per_square=40), []
    for seed in range(4):
        boxes = [box for box, _ in draw_sheet(seed, (384, 384), style=style).relief.numbers]
        middles = [shapely.LineString(box.centre + np.outer([-0.5, 0.5], box.heading) * box.length_px) for box in boxes]
        closest_heights += [a.distance(b) / boxes[0].height_px for a, b in combinations(middles, 2)]
    assert 0.4 < min(closest_heights) < 1.5


def test_an_embankment_raises_the_ground_along_its_road_and_nowhere_else():
    shape = (300, 300)
    flat = Terrain(np.zeros(shape, np.float32), np.zeros((*shape, 2)), [], np.zeros(shape, bool))
    style = plain_style(spacing_px=30, stroke_px=2, is_monochrome=False, inks={"relief": np.array([0.7, 0.4, 0.2])})
    roads = shapely.MultiLineString(build_earthworks(Draft(Dice(1), style, flat, ())))
    changed = shapely.points((np.argwhere(flat.heights)[:, ::-1] + 0.5) * CELL_PX)
    assert 5 < shapely.distance(roads, changed[::20]).max() < 25 and flat.gradient.any()


def test_the_shipped_weights_are_small():
    assert sum(path.stat().st_size for path in SHIPPED_WEIGHTS.parent.iterdir()) < 5_000_000
