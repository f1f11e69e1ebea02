import pytest
from playwright.sync_api import expect

from core.review.queue import fault_from
from core.store import log
from tests.shapes import slope_with_gap, wave

NOTE = "<img src=x onerror=alert(1)> **{{ 7*7 }}**"


@pytest.fixture
def gappy(review):
    """Thirty gaps, far enough apart that none bears on another."""
    pieces = [wave(y, max(x - 144, 0), min(x + 144, 1800)) for y in range(100, 1000, 200) for x in range(0, 2000, 300)]
    return review(pieces, width=1800, height=1000)


def test_the_map_the_proposals_and_the_progress_fit_a_laptop(review):
    editor = review(slope_with_gap())
    for part in ("#stage", "#proposals", "#share", "#sheet-buttons"):
        expect(editor[part]).to_be_in_viewport(ratio=1)
    assert editor["#stage"].bounding_box()["height"] > 700


def test_twenty_quick_presses_apply_twenty_actions_each_to_the_error_shown(gappy):
    gappy.frame.evaluate("""() => {
        window.shown = [];
        addEventListener("keydown", () => shown.push(document.getElementById("card").dataset.fault), true);
    }""")
    for _ in range(20):
        gappy.page.keyboard.press("Enter")
        gappy.page.wait_for_timeout(60)
    gappy.expect_fixes(20)
    edits = [entry.edit for entry in log.entries(gappy.sheet, "origin = 'operator'")]
    assert all(
        fault_from(fault) in edit.nodes() for fault, edit in zip(gappy.frame.evaluate("shown"), edits, strict=True)
    )


def test_an_edit_is_saved_without_waiting_for_proposals_and_they_follow(gappy):
    gappy.frame.evaluate("""() => {
        window.replies = [];
        editor.link.addEventListener("reply", ({ detail }) => {
            if (detail.reply.progress.fixes) replies.push([detail.actions.length, detail.reply.cards?.[0].fault]);
        });
    }""")
    gappy.press("Enter")
    gappy.frame.wait_for_function("replies.length > 1")
    assert gappy.frame.evaluate("replies")[:2] == [[1, None], [0, gappy.fault]]


def test_work_done_while_the_server_is_down_is_applied_once(gappy, server):
    gappy.press("Enter")
    server.kill()
    for _ in range(3):
        gappy.page.keyboard.press("Enter")
    expect(gappy["#banner"]).to_contain_text("3 of your actions")
    server.start()
    gappy.expect_fixes(4)
    expect(gappy["#banner"]).to_be_hidden()


def test_a_lost_acknowledgement_applies_nothing_twice(gappy):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    gappy.page.route("**/exchange", lose_the_reply, times=2)
    gappy.press("x")
    gappy.expect_fixes(1)
    assert log.count(gappy.sheet, "origin = 'operator'") == 1


@pytest.mark.parametrize(
    "fail",
    [lambda route: route.abort(), lambda route: route.fulfill(status=502, body="Bad Gateway")],
    ids=["no answer", "a proxy's answer"],
)
def test_a_list_that_cannot_be_loaded_says_so_in_plain_words(gappy, fail):
    gappy.page.route("**/query/history*", fail)
    gappy["[data-tab=history]"].click()
    expect(gappy["#toast"]).to_have_text("That could not be loaded. Try again.")


def test_each_error_has_its_own_address(gappy):
    first, address = gappy.fault, gappy.page.url
    gappy.press("s")
    assert gappy.fault != first
    gappy.page.goto(address)
    gappy.attach()
    assert gappy.fault == first


def test_a_flag_keeps_its_note_as_plain_text(gappy):
    flagged = gappy.fault
    gappy.press("f")
    gappy["textarea"].fill(NOTE)
    gappy.press("Enter")
    gappy["#filter-state"].select_option("flagged")
    expect(gappy["#card-text"]).to_have_text(NOTE)
    assert gappy.fault == flagged


def test_an_error_opened_again_is_centred_again(review):
    editor = review(slope_with_gap())
    centred = editor.on_screen(200, 150)
    editor.press("ArrowLeft", "ArrowLeft")
    assert editor.on_screen(200, 150) != centred
    editor["#queue-list li"].first.click()
    editor.page.wait_for_timeout(500)
    assert editor.on_screen(200, 150) == pytest.approx(centred, abs=1)


def test_undo_returns_to_the_error(gappy):
    first = gappy.fault
    gappy.press("Enter", "z")
    expect(gappy["#card"]).to_have_attribute("data-fault", first)


def test_accepting_many_shows_samples_first_and_is_one_undo(gappy):
    gappy.press("q")
    gappy["dialog select"].select_option("0.5")
    expect(gappy["#accept-all"]).to_have_text("Accept 30")
    gappy.frame.wait_for_function("document.querySelector('.gallery img').naturalWidth")
    gappy["#accept-all"].click()
    expect(gappy["#open"]).to_have_text("0")
    gappy.press("z")
    gappy.expect_fixes(0)


def test_a_large_sheet_is_weighed_in_parts_and_none_is_left_out(review):
    pieces = [wave(y, max(x - 69, 0), min(x + 69, 1800)) for y in range(40, 1600, 80) for x in range(0, 1900, 150)]
    editor, asked = review(pieces, width=1800, height=1600), []
    editor.page.on("request", lambda request: asked.append("/bulk?confidence=0.8" in request.url))
    editor.press("q")
    editor["dialog select"].select_option("0.5")
    expect(editor["#accept-all"]).to_have_text("Accept 240")
    assert sum(asked) > 1


def test_a_dialog_closed_while_it_weighs_stays_closed(gappy):
    held = []
    gappy.page.route("**/query/bulk*", lambda route: held.append(route))
    with gappy.page.expect_request("**/query/bulk*"):
        gappy.press("q")
    gappy["#dialog-close"].click()
    with gappy.page.expect_request_finished(lambda request: "/bulk" in request.url):
        held[0].continue_()
    gappy.press("Enter")
    gappy.expect_fixes(1)
    expect(gappy["dialog"]).to_be_hidden()


def test_the_history_reverts_an_earlier_edit(gappy):
    gappy.press("Enter", "Enter")
    gappy.frame.get_by_role("tab", name="History").click()
    gappy["#history-list li"].last.get_by_role("button", name="Revert").click()
    gappy.expect_fixes(1)


def test_a_sweep_marks_the_lines_as_reviewed_and_the_sheet_can_be_done(review):
    editor = review(slope_with_gap())
    editor.press("Enter")
    assert not editor.exported()["reviewed"].any()
    editor.press("w", " ")
    assert editor.exported()["reviewed"].all()
    editor.button("Mark the sheet as done").click()
    expect(editor["#card-title"]).to_have_text("This sheet is done")
