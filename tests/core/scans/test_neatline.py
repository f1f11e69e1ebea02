import numpy as np
import pytest

from core.generated import as_scan
from core.scans.neatline import find_neatline
from tests.shapes import wave


def test_a_grid_line_with_flat_land_beyond_it_is_no_neatline():
    picture = np.full((900, 900, 3), 245, np.uint8)
    picture[100:800:4, 102:800:5] = 90  # stipple all over the map
    picture[[100, 799], 100:800] = picture[100:800, [100, 500, 799]] = 30
    with as_scan(picture) as scan:
        edge = find_neatline(scan, [wave(y, 102, 480) for y in range(115, 790, 20)], 2)
    assert edge.bounds == pytest.approx((100, 100, 800, 800), abs=3)
