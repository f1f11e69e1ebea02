import numpy as np

from core.generated import as_scan
from core.tracing.open_ground import with_open_ground
from core.tracing.segment import segment
from models.examples import centreline_mask
from models.prediction import prediction_of_ridges
from tests.shapes import picture_of


def level(y):
    return np.array([(0.0, y), (320.0, y)])


BUNDLE, LONE = [level(y + 0.5) for y in range(20, 80, 4)], level(200)


class FussyNetwork:
    """Enlarged, it takes the lone line for a road. At the scan's own size, it cannot part the bundle."""

    tile_px, tiles_at_once = 1280, 1

    def __call__(self, images, ink):
        (image,) = images
        scale = image.shape[1] / 320
        lines = [line * scale for line in (BUNDLE if scale > 1 else [BUNDLE[7] + 2, LONE])]
        return [prediction_of_ridges((centreline_mask(image.shape[:2], lines, 2) > 127).astype(np.uint8) * 255)]


def test_a_lone_line_comes_from_the_wide_view_and_a_bundle_from_the_close_one():
    with as_scan(picture_of([*BUNDLE, LONE], 320, 256)) as scan:
        close, both = (segment(scan, FussyNetwork(), 2, None, open_scale=scale).probability for scale in (None, 1))
    assert not close[300:].any() and both[399:401].min() > 200
    assert np.array_equal(both[:200], close[:200])


def test_a_crowded_tile_is_not_asked_for_again():
    lines = [level(y) for y in range(4, 256, 8)]
    close = prediction_of_ridges(centreline_mask((256, 320), lines, 2))
    assert with_open_ground(None, picture_of(lines, 320, 256), None, close, 0.5) is close
