from playwright.sync_api import expect

from tests.shapes import wave

LINES = [[(0, y), (400, y)] for y in range(40, 280, 25)]


def type_in(editor, *texts):
    for field, text in zip(editor["#dialog input"].all(), texts, strict=False):
        field.fill(text)
    editor.press("Enter")


def heights(editor):
    table = editor.exported()
    return table.iloc[table.bounds["miny"].argsort()]


def test_a_drag_numbers_a_slope_and_the_rest_follows(review):
    editor = review(LINES)
    editor.pick_tool("Slope")
    editor.lasso((200, 100), (200, 175))
    type_in(editor, "102,5", "2.5")
    editor.frame.wait_for_function("Object.keys(editor.relief.values).length === 10")
    editor.frame.get_by_role("tab", name="Sheet").click()
    editor["#unit"].select_option("ft")
    table = heights(editor)
    assert table["elevation"].tolist() == [95 + 2.5 * step for step in range(10)]
    assert table["elevation_source"].tolist() == ["inferred"] * 3 + ["entered"] * 3 + ["inferred"] * 4
    assert set(table["elevation_unit"]) == {"ft"}

    editor.button("Hillshade").click()
    editor.frame.wait_for_function("document.querySelector('.leaflet-image-layer')?.naturalWidth")
    with editor.page.expect_download() as download:
        editor["#download-dem"].click()
    assert download.value.suggested_filename.endswith(".dem.tif")


def test_a_typed_height_and_a_spot_height(review):
    editor = review([wave(100)])
    editor.pick_tool("Height")
    editor.click(wave(100)[50])
    type_in(editor, "many")
    expect(editor["#toast"]).to_contain_text("'many' is not a plain number")
    editor.click(wave(100)[50])
    type_in(editor, "340")
    editor.pick_tool("Spot height")
    editor.click((200, 200))
    type_in(editor, "347.2")
    assert heights(editor)["elevation"].tolist() == [340]
    assert dict(editor.exported("marks")[["type", "value"]].values) == {"height": 340, "spot": 347.2}


def test_a_contradiction_is_queued_apart_and_can_be_passed(review):
    editor = review(LINES, elevation=[10, 20, 30, 40, 50, 90, 100, 110, 120, 130])
    expect(editor["#height-errors"]).to_have_text("1 more to check by height")
    assert editor.open_errors == 0
    editor["#height-errors"].click()
    expect(editor["#card-title"]).to_have_text("Heights disagree")
    editor.button("Leave it as it is").click()
    expect(editor["#height-errors"]).to_be_hidden()
    assert editor.exported("height_errors").empty
