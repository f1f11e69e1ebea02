import numpy as np
import pytest
import rasterio

from core.export.dem import write_dem
from core.problems import Problem
from tests.shapes import UTM, ring, write_lines

RADII = np.arange(30, 200, 30)


def test_a_cone_has_no_terraces_a_summit_and_nothing_outside(tmp_path):
    lines = write_lines(tmp_path / "cone.gpkg", [ring(200, 200, radius) for radius in RADII], ELEV_FT=300 - RADII)
    write_dem(lines, tmp_path / "cone.tif", None)
    with rasterio.open(tmp_path / "cone.tif") as dem:

        def height(x, y):
            return next(dem.sample([UTM.to_map(np.array([x, y]))]))[0]

        for radius in range(65, 175, 5):
            assert height(200 + radius, 200) == pytest.approx(300 - radius, abs=2.5)
        assert 275 < height(200, 200) <= 300
        assert height(25, 25) == dem.nodata
        assert (dem.crs.to_epsg(), dem.units) == (32633, ("ft",))


def test_lines_with_no_heights_get_a_sentence(tmp_path):
    with pytest.raises(Problem, match="flat.gpkg needs lines of two heights"):
        write_dem(write_lines(tmp_path / "flat.gpkg", [ring(50, 50, 20)]), tmp_path / "dem.tif", None)
