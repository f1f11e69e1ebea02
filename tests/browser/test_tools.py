"""Each tool, checked on the exported geometry."""

import pytest
import shapely
from playwright.sync_api import expect

from tests.shapes import wave

LINE = [(0, 150), (400, 150)]
HALVES = [[(0, 150), (150, 150)], [(250, 150), (400, 150)]]
BOX = [(130, 110), (270, 110), (270, 190), (130, 190)]


def lengths(editor, fixes=1):
    editor.expect_fixes(fixes)
    return sorted(shapely.length(editor.exported().geometry.to_numpy()))


def test_join(review):
    editor = review(HALVES)
    editor.pick_tool("Join")
    editor.click((151, 151), (249, 149))
    assert lengths(editor) == pytest.approx([400])


def test_draw_snaps_to_both_ends(review):
    editor = review(HALVES)
    editor.pick_tool("Draw")
    editor.click((151, 151), (200, 200), (249, 149))
    assert lengths(editor) == pytest.approx([441.4], abs=1)


def test_a_drawn_crossing_is_a_new_error_at_once(review):
    editor = review([LINE])
    editor.pick_tool("Draw")
    editor.click((200, 100), (200, 200))
    editor.press("Enter")
    expect(editor["#open"]).to_have_text("3")
    assert sorted(editor.exported("errors")["type"]) == ["dangle", "dangle", "intersection"]


def test_trace_ink(review):
    editor = review([wave(150, 0, 60), wave(150, 340, 400)], ink=[wave(150)])
    editor.pick_tool("Trace ink")
    editor.click(*wave(150)[[15, 50, 85]].tolist())
    editor.expect_fixes(1)
    (line,) = editor.exported().geometry
    assert line.hausdorff_distance(shapely.LineString(wave(150))) < 1.2


def test_redraw(review):
    editor = review([LINE])
    editor.pick_tool("Redraw")
    editor.click((100, 150), (140, 180), (180, 150))
    editor.button("Finish").click()
    assert lengths(editor) == pytest.approx([420], abs=1)


def test_cut_then_undo_and_redo(review):
    editor = review([LINE])
    editor.pick_tool("Cut")
    editor.click((100, 150))
    assert lengths(editor) == pytest.approx([98, 298], abs=1.5)
    editor.press("Control+z")
    assert lengths(editor, fixes=0) == pytest.approx([400])
    editor.press("y")
    assert len(lengths(editor)) == 2


def test_delete_a_branch(review):
    editor = review([LINE, [(200, 150), (200, 220)]])
    editor.pick_tool("Delete line")
    editor.click((200, 200))
    assert lengths(editor) == pytest.approx([400])


def test_change_kind(review):
    editor = review([LINE])
    editor.pick_tool("Kind")
    editor["#kind"].select_option("form")
    editor.click((100, 150))
    editor.expect_fixes(1)
    assert list(editor.exported()["kind"]) == ["form"]


def test_erase(review):
    editor = review([LINE])
    editor.pick_tool("Erase")
    editor.lasso(*BOX)
    assert lengths(editor) == pytest.approx([130, 130], abs=1)


def test_an_end_area_clears_its_errors(review):
    editor = review(HALVES)
    editor.pick_tool("End area")
    editor.lasso(*BOX)
    expect(editor["#open"]).to_have_text("0")
    (area,) = editor.exported("marks").geometry
    assert area.bounds == pytest.approx((130, 110, 270, 190), abs=1)


def test_mark_end(review):
    editor = review(HALVES)
    editor.pick_tool("Mark end")
    editor.click((151, 150))
    expect(editor["#open"]).to_have_text("1")
    assert editor.exported("marks").geometry[0].coords[0] == pytest.approx((150, 150))
