import cv2
import numpy as np

from core.generated import as_scan
from core.tracing.survey import survey
from models.prediction import prediction_of_ridges
from tests.shapes import BROWN, PAPER

BLUE = (50, 100, 170)


def any_dark_line(images, ink, is_draft=False):
    return [prediction_of_ridges(cv2.inRange(image[..., 1], 0, 150)) for image in images]


def surveyed_ink(colours_by_row):
    picture = np.full((640, 320, 3), PAPER, np.uint8)
    for row, colour in colours_by_row.items():
        picture[row : row + 3] = colour
    with as_scan(picture) as scan:
        return survey(scan, any_dark_line, scale=1).ink.stroke


def test_the_ink_is_that_of_a_bundle_though_lone_lines_outnumber_it():
    bundle, lone = dict.fromkeys(range(40, 80, 10), BLUE), dict.fromkeys(range(130, 620, 50), BROWN)
    assert surveyed_ink(bundle | lone) == surveyed_ink(bundle) != surveyed_ink(lone)


def test_on_a_plain_the_lone_lines_give_the_ink():
    red, _, blue = surveyed_ink(dict.fromkeys(range(130, 620, 50), BROWN))
    assert blue > 2 * red > 0


def test_lines_that_merge_in_the_first_look_are_measured_in_a_larger_one():
    def shortsighted(images, ink, is_draft):
        """Blind to lines less than 3.5 px apart."""
        dark = [(image.mean(axis=2) < 160).astype(np.uint8) for image in images]
        seen = [mask & ~(np.roll(mask, 3, 0) | np.roll(mask, -3, 0)) for mask in dark]
        return [prediction_of_ridges(255 * mask) for mask in seen]

    def scale_for(rows):
        picture = np.full((320, 320, 3), 245, np.uint8)
        picture[rows] = 0
        with as_scan(picture) as scan:
            return survey(scan, shortsighted).scale

    close, closer = list(range(20, 120, 4)), list(range(170, 290, 3))
    assert 1 < scale_for(close) < scale_for(close + closer)


def test_only_a_sheet_that_the_survey_enlarges_has_a_scale_for_open_ground():
    def surveyed(spacing_px, scale=None):
        picture = np.full((320, 320, 3), 245, np.uint8)
        picture[np.arange(320) % spacing_px < 2] = 0
        with as_scan(picture) as scan:
            return survey(scan, any_dark_line, scale)

    assert surveyed(3).open_scale == 1 < surveyed(3).scale
    assert surveyed(20).open_scale is None and surveyed(3, scale=2).open_scale is None
