import pytest
from playwright.sync_api import expect

from benchmarks.server import Server
from core.store.invites import invite, revoke
from tests.browser.driver import Editor
from tests.shapes import wave

ODD_NAME = "<b>Bea</b> *x* ../'"


@pytest.fixture(scope="module")
def server(workspace):
    with Server(workspace, "--sign-in") as running:
        yield running


def test_two_browsers_edit_one_sheet(new_page, workspace, add_lines, tmp_path):
    sheet = add_lines([wave(y, *span) for y in range(40, 270, 30) for span in ((0, 190), (210, 400))])

    def arrive(name):
        page = new_page()
        assert page.goto(f"/review?sheet={sheet.id}").status == 401
        page.goto(f"/?invite={invite(workspace, name)}")
        page.get_by_role("button", name="Review").click()
        return Editor(page, tmp_path)

    ada, bea = arrive("Ada"), arrive(ODD_NAME)
    expect(ada["#others"]).to_have_text(f"Also here: {ODD_NAME}")
    expect(bea["#card-title"]).to_have_text("Loose end")
    assert ada.fault != bea.fault
    ada.press("Enter")
    bea.press("Enter")
    for editor in (ada, bea):
        editor.expect_fixes(2)
    ada.press("z")
    bea.expect_fixes(1)
    assert ada.exported("edits")["author"].tolist() == [ODD_NAME]

    revoke(workspace, "Ada")
    expect(ada["#banner"]).to_contain_text("no longer signed in")


def test_invited_people_cannot_name_the_servers_files(page, workspace):
    page.goto(f"/?invite={invite(workspace, 'Cy')}")
    page.get_by_role("button", name="Add scans").click()
    page.get_by_role("tab", name="From a folder").click()
    expect(page.get_by_text("This server shares no folders.")).to_be_visible()
