from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from core.intake.add import add_sheet
from core.scans.georeference import Georeference
from core.scans.placing import CORNER_NAMES
from core.settings import Settings
from core.store.sheets import all_sheets
from tests.shapes import UTM, read_layer, slope_with_gap, write_lines, write_scan

CORNERS = [("500 000", "5000000"), ("500400,0", "5000000"), ("500400", "4999700"), ("500000", "4999700")]


def fill(dialog, label, text):
    dialog.get_by_label(label, exact=True).fill(text)
    dialog.get_by_label(label, exact=True).press("Enter")


def test_place_export_and_delete(page, workspace, tmp_path):
    scan = write_scan(tmp_path / "plain.tif", slope_with_gap(), georeference=Georeference())
    add_sheet(
        workspace, scan, Settings(), lines_path=write_lines(tmp_path / "a.gpkg", slope_with_gap(), Georeference())
    )
    page.goto("/")
    dialog = page.get_by_role("dialog")

    page.locator("[class*=st-key-place-] button:visible").click()
    fill(dialog, "Coordinate system", "32633")
    dialog.get_by_text("I type degrees").click()
    for name, (x, y) in zip(CORNER_NAMES, CORNERS, strict=True):
        fill(dialog, f"{name}: easting", x)
        fill(dialog, f"{name}: northing", y)
    expect(dialog.get_by_role("cell", name="0.00")).to_have_count(4)
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_be_hidden()
    assert all_sheets(workspace)[0].details().frame.georeference.coefficients == pytest.approx(
        UTM.coefficients, abs=1e-5
    )

    page.get_by_role("button", name="Export").click()
    dialog.get_by_text("Shapefile").click()
    dialog.get_by_role("button", name="Prepare the download").click()
    with page.expect_download() as download:
        dialog.get_by_test_id("stDownloadButton").get_by_role("button").click()
    ZipFile(download.value.path()).extractall(tmp_path / "out")
    assert read_layer(tmp_path / "out" / "plain.shp", None).total_bounds == pytest.approx([0, 22, 400, 278], abs=0.05)
    page.keyboard.press("Escape")

    page.locator("[class*=st-key-delete-] button:visible").click()
    expect(dialog).to_contain_text("0 fixes and 0 minutes of review go with it")
    assert all_sheets(workspace)
    dialog.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("button", name="Try the demo sheet")).to_be_visible()
