import numpy as np
import pytest
from pyproj import Transformer

from core.edits.gesture import Gesture
from core.edits.tools import TOOLS
from core.export.sheets import export_sheet
from core.intake.add import add_sheet
from core.intake.adjust import place_sheet
from core.problems import Problem
from core.review.desk import Desk, Step
from core.scans.georeference import Georeference
from core.scans.placing import degrees_from, number_from
from core.settings import Settings
from tests.shapes import UTM, read_layer, slope_with_gap, write_lines, write_scan

CORNERS = UTM.to_map(np.array([(0, 0), (400, 0), (400, 300), (0, 300)]))


@pytest.mark.parametrize(
    "text", ["-14.51", "−14,51°", "14°30'36\" W", "W 14 30 36", "14°30,6′w", "-14:30:36", " 14d30m36 W "]
)
def test_angles_as_people_type_them(text):
    assert degrees_from(text, "EW") == pytest.approx(-14.51)


@pytest.mark.parametrize("text", ["", "north", "14 75", "50 E", "95", "-14 S", "1,2,3"])
def test_what_is_no_latitude_is_refused(text):
    with pytest.raises(Problem):
        degrees_from(text, "NS")


def test_numbers_as_people_type_them():
    assert [number_from(text) for text in ("-1 111 515,25", "412,5", " 500000.125")] == [-1111515.25, 412.5, 500000.125]
    for text in ("1,250", "nan", "1e999", "12 m"):
        with pytest.raises(Problem, match=text):
            number_from(text)


@pytest.fixture
def unplaced(workspace, tmp_path):
    scan = write_scan(tmp_path / "a.tif", slope_with_gap(), georeference=Georeference())
    lines = write_lines(tmp_path / "a.gpkg", slope_with_gap(), Georeference())
    return add_sheet(workspace, scan, Settings(), lines_path=lines)


@pytest.mark.parametrize("in_degrees", [False, True])
def test_a_sheet_placed_by_its_corners_keeps_its_edits(unplaced, tmp_path, in_degrees):
    desk = Desk(unplaced.workspace, unplaced.id)
    desk.commit(
        [Step.of(TOOLS["join"](desk.site, Gesture(np.array([(190, 143), (210, 142)]), 9)))], "a", "operator", "Ada"
    )
    corners = (
        zip(*Transformer.from_crs(32633, 4326, always_xy=True).transform(*CORNERS.T), strict=True)
        if in_degrees
        else CORNERS
    )
    residuals = place_sheet(
        unplaced, "EPSG:32633", [f"{x:.8f}; {y:.8f}".replace(".", ",") for x, y in corners], in_degrees, None
    )
    assert max(residuals.values()) < 0.01

    export_sheet(unplaced, tmp_path / "out.gpkg")
    table = read_layer(tmp_path / "out.gpkg")
    assert (len(table), table.crs.to_epsg()) == (9, 32633)
    assert table.total_bounds == pytest.approx([0, 22, 400, 278], abs=0.05)


def test_swapped_axes_are_refused(unplaced):
    with pytest.raises(Problem, match="mirror image"):
        place_sheet(unplaced, "EPSG:32633", [f"{y - 4.5e6};{x}" for x, y in CORNERS], False, None)
