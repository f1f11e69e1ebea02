import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.server import Server
from core.store.workspace import Workspace
from tests.browser.driver import Editor

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser") or playwright.chromium.executable_path
        if not Path(path).exists():
            give_up = pytest.fail if os.environ.get("CONTOURDESK_REQUIRE_BROWSER") else pytest.skip
            give_up("Chromium is not installed.")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("workspace"))


@pytest.fixture(scope="module")
def server(workspace):
    with Server(workspace) as running:
        yield running


@pytest.fixture
def new_page(browser, server):
    """Every other host is blocked, and a test fails if its pages ask for one or raise an error."""
    contexts, complaints = [], []

    def block(route):
        complaints.append(route.request.url)
        route.abort()

    def open_page():
        contexts.append(browser.new_context(base_url=server.url, viewport={"width": 1366, "height": 768}))
        contexts[-1].route(lambda url: urlsplit(url).hostname != "127.0.0.1", block)
        contexts[-1].on("weberror", lambda failure: complaints.append(failure.error))
        contexts[-1].set_default_timeout(60_000)
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not complaints


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def review(page, add_lines, tmp_path):
    def open_sheet(lines, **options):
        sheet = add_lines(lines, **options)
        page.goto(f"/review?sheet={sheet.id}")
        return Editor(page, tmp_path, sheet)

    return open_sheet
