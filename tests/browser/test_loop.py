import shapely
from playwright.sync_api import expect

from core.store.models import default_model
from core.store.sheets import sheet_by_id
from tests.browser.driver import Editor
from tests.shapes import wave

SLOPE = [wave(y, 0, 800) for y in range(20, 290, 14)]
DETOUR = [tuple(SLOPE[9][90]), (400, SLOPE[9][100][1] + 6), tuple(SLOPE[9][110])]


def test_from_a_fix_to_a_new_model_and_new_lines_that_keep_the_fix(review, page, workspace, tmp_path):
    editor = review(SLOPE, width=800)
    editor.pick_tool("Redraw")
    editor.click(*DETOUR)
    editor.press("Enter")
    editor.expect_fixes(1)
    editor.press("Escape")
    editor.button("Mark the sheet as done").click()
    editor.wait_until_saved()

    page.get_by_role("link", name="Training").click()
    page.get_by_label("Minutes to spend").fill("0.1")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Train on my fixes").click()
    expect(page.get_by_role("heading", name="Old beside new")).to_be_visible(timeout=180_000)
    for figure in ("Errors", "Wrong joins", "Completeness", "Correctness", "Dice", "Precision", "Recall", "F1"):
        expect(page.get_by_role("table")).to_contain_text(figure)
    expect(page.get_by_text("old on the left")).to_be_visible()
    assert default_model(workspace) == "shipped"
    page.get_by_role("button", name="Use model-1").click()
    expect(page.get_by_role("radio", name="model-1")).to_be_checked()

    page.goto(f"/review?sheet={editor.sheet.id}")
    editor = Editor(page, tmp_path, editor.sheet)
    editor.frame.get_by_role("tab", name="Sheet").click()
    editor["#extract"].click()
    editor.frame.wait_for_function("editor.sheet.about.canGoBack", timeout=120_000)
    assert sheet_by_id(workspace, editor.sheet.id).details().settings.model == "model-1"
    lines = editor.exported().geometry.to_numpy()
    assert len(lines) == len(SLOPE)
    assert shapely.distance(lines, shapely.Point(DETOUR[1])).min() < 1
