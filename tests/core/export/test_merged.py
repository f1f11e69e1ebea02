import geopandas as gpd
import numpy as np
import pytest
import shapely
from rasterio import Affine

from core.export.formats import Output
from core.export.sheets import export_merged
from core.intake.add import add_sheet
from core.problems import Problem
from core.review.desk import Desk
from core.scans.georeference import Georeference
from core.settings import Settings
from tests.shapes import UTM, wave, write_lines, write_scan

YS = np.array([30, 42, 54, 66, 90, 120, 160, 175, 230, 260])


@pytest.fixture
def merged(workspace, tmp_path):
    def merge(left, right, shift=(0, 0), units=(None, None)):
        sheets = []
        for index, heights in enumerate((left, right)):
            placed = Georeference.of(
                UTM.transform @ Affine.translation(*np.multiply(index, np.add(shift, (400, 0)))), UTM.crs_wkt
            )
            lines = [wave(y, 400 * index, 400 * index + 400) - (400 * index, 0) for y in heights]
            scan = write_scan(tmp_path / f"{index}.tif", lines, georeference=placed)
            layer = write_lines(
                tmp_path / f"{index}.gpkg", lines, placed, elevation=np.array(list(heights.values()), float)
            )
            sheets.append(add_sheet(workspace, scan, Settings(unit=units[index]), lines_path=layer))
        doubts = export_merged(sheets, tmp_path / "merged.gpkg", Output())
        return gpd.read_file(tmp_path / "merged.gpkg", layer="contours"), doubts, sheets

    return merge


HEIGHTS = dict(zip(YS, range(100, 200, 10), strict=True))


@pytest.mark.parametrize("shift", [(0, 0), (4, 8), (-5, -7)])
@pytest.mark.parametrize("heights", [HEIGHTS, dict.fromkeys(YS)], ids=["with heights", "without"])
def test_each_contour_is_joined_to_its_own(merged, shift, heights):
    table, doubts, _ = merged(heights, heights, shift)
    assert (len(table), doubts, set(table["sheet"])) == (len(YS), 0, {"0, 1"})
    assert shapely.is_simple(shapely.multilinestrings(table.geometry.to_numpy()))
    ends = np.array([UTM.to_pixels(np.array(line.coords))[[0, -1], 1] for line in table.geometry])
    assert np.ptp(np.abs(ends[:, 0] - ends[:, 1])) < 0.01


def test_a_wider_interval_leaves_true_ends(merged):
    table, doubts, _ = merged(HEIGHTS, dict(list(HEIGHTS.items())[::2]))
    assert sorted(table["elevation"][table["sheet"] == "0, 1"]) == [100, 120, 140, 160, 180]
    assert doubts == 0


def test_different_heights_are_never_joined_but_queued(merged):
    table, doubts, sheets = merged(HEIGHTS, HEIGHTS | {120: 950})
    assert (len(table), doubts) == (len(YS) + 1, 2)
    assert "seam" in [notice.type for notice in Desk(sheets[0].workspace, sheets[0].id).height_finder()().notices]


def test_mixed_units_become_metres(merged):
    table, *_ = merged({100: 304.8}, {100: 1000}, units=("m", "ft"))
    assert table[["elevation", "elevation_unit"]].values.tolist() == [[304.8, "m"]]


def test_an_unknown_unit_is_never_taken_for_metres(merged):
    with pytest.raises(Problem, match="no unit"):
        merged({100: 100}, {100: 100}, units=("m", None))
