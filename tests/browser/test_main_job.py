import numpy as np
import shapely
from playwright.sync_api import expect

from core.store.sheets import all_sheets
from tests.browser.driver import Editor
from tests.shapes import slope_with_gap, write_scan


def test_from_the_demo_to_a_geopackage_and_a_label(page, workspace, tmp_path):
    page.goto("/")
    page.get_by_role("button", name="Try the demo sheet").click()
    editor = Editor(page, tmp_path)
    details = all_sheets(workspace)[0].details()
    assert details.first_counts["dangles"] and details.first_counts["intersections"]

    while editor["#proposals button"].first.get_attribute("data-action") != "join":
        editor.press("s")
    before = editor.open_errors
    bridge = np.reshape(editor.frame.evaluate("editor.cards.current.proposals[0].drawn[0]"), (-1, 2))
    editor["#proposals button"].first.click()
    editor.expect_fixes(1)
    after, showing = editor.open_errors, editor.fault
    assert after < before

    editor.reload()
    assert (editor.open_errors, editor.fault) == (after, showing)
    lines = editor.exported(georeference=details.frame.georeference).geometry
    (joined,) = lines[lines.buffer(0.05).contains(shapely.LineString(bridge))]
    assert joined.length > shapely.LineString(bridge).length + 2

    page.get_by_role("link", name="Training").click()
    expect(page.get_by_role("heading", name="1 label")).to_be_visible()
    page.wait_for_function("document.querySelector('.labels img')?.naturalWidth")


def test_uploads_become_sheets_and_a_bad_one_gets_a_sentence(page, workspace, tmp_path):
    (tmp_path / "broken.tif").write_text("not a picture")
    scan = write_scan(tmp_path / "*Říp* [x](y).TIF", slope_with_gap())
    page.goto("/")
    page.get_by_role("button", name="Add scans").click()
    page.get_by_role("dialog").locator("input[type=file]").first.set_input_files([tmp_path / "broken.tif", scan])
    expect(page.get_by_test_id("stFileChipIconSpinner")).to_have_count(0)
    expect(page.get_by_test_id("stFileChip")).to_have_count(2)
    page.get_by_role("button", name="Add to the workspace").click()
    expect(page.get_by_role("alert")).to_contain_text("is not a picture that can be read")
    expect(page.get_by_text("_Říp_ [x](y)", exact=True)).to_be_visible()
    assert len(all_sheets(workspace)) == 2
