"""How fast the editor answers, alone and in a team: `python -m benchmarks.editor --help`."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import typer
from playwright.sync_api import sync_playwright

from benchmarks.common import report, scratch
from benchmarks.large_sheet import add_gappy_sheet
from benchmarks.server import EditorClient, Server
from core.intake.add import add_sheet
from core.settings import Settings
from core.store import log
from core.store.invites import invite
from core.store.sheets import Sheet
from core.store.workspace import Workspace

benchmarks = typer.Typer()


def _sheet_to_edit(workspace: Workspace, folder: Path, scan: Path | None) -> Sheet:
    if scan:
        return add_sheet(workspace, scan, Settings())
    sheet = add_gappy_sheet(workspace, folder, contours=500, gaps_each=5, width=5000, vertices_each=1020)
    lines = sheet.load_graph().lines()
    report(
        "sheet", {"lines": len(lines), "vertices": sum(len(line.points) for line in lines), "errors": sheet.open_errors}
    )
    return sheet


@benchmarks.command()
def browser(edits: int = 1100, scan: Path | None = None, pause_ms: int = 120, heights: bool = False) -> None:
    """Real key presses in Chromium, each accepting a proposal. By default on a generated sheet."""
    with scratch() as (folder, workspace), sync_playwright() as playwright:
        sheet = _sheet_to_edit(workspace, folder, scan)
        with Server(workspace) as server:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_viewport_size({"width": 1366, "height": 768})
            page.goto(server.url)
            button = page.get_by_role("button", name="Review")
            button.wait_for()
            started = time.perf_counter()
            button.click()
            frame = page.locator(".st-key-editor iframe").element_handle().content_frame()
            assert frame is not None
            frame.wait_for_function("window.editor?.cards.current", polling=20)
            report("opening", {"seconds": time.perf_counter() - started})
            frame.evaluate(Path(__file__).with_name("stopwatch.js").read_text("utf-8"))
            frame.evaluate("isOn => editor.relief.show(isOn)", heights)
            for done in range(1, edits + 1):
                page.keyboard.press("Enter")
                page.wait_for_timeout(pause_ms)
                if done in (100, edits):
                    painted, stored = frame.evaluate("[stopwatch.painted.slice(-100), stopwatch.stored.slice(-100)]")
                    figures = {
                        "painted, median ms": round(np.median(painted)),
                        "stored, median ms": round(np.median(stored)),
                        "stored, 95th percentile ms": round(np.quantile(stored, 0.95)),
                        "server MB": psutil.Process(server.process.pid).memory_info().rss >> 20,
                        "page MB": frame.evaluate("performance.memory.usedJSHeapSize") >> 20,
                        "edits stored": log.count(sheet, "origin = 'operator'"),
                    }
                    report(f"presses {done - 99} to {done}", figures)


@benchmarks.command()
def team(operators: int = 5, edits: int = 100, pause_s: float = 0.3, scan: Path | None = None) -> None:
    """Operators who accept a proposal, and the next a moment after it is acknowledged."""
    with scratch() as (folder, workspace), Server(workspace, "--sign-in") as server:
        sheet = _sheet_to_edit(workspace, folder, scan)
        clients = [EditorClient(server, sheet.id, invite(workspace, f"operator {index}")) for index in range(operators)]
        for client in clients:
            client.exchange()

        def work(client: EditorClient) -> list[float]:
            waits_ms = []
            for _ in range(edits):
                started = time.perf_counter()
                client.accept(wants_cards=False)
                waits_ms.append(1000 * (time.perf_counter() - started))
                client.exchange()
                time.sleep(pause_s)
            return waits_ms

        with ThreadPoolExecutor(operators) as pool:
            waits_ms = np.concatenate(list(pool.map(work, clients)))
        keys = [key for client in clients for key in client.acknowledged]
        figures = {"acknowledged": len(keys), "lost": sum(not log.has_batch(sheet, key) for key in keys)}
        report(
            f"{len(waits_ms)} edits",
            figures | {"median ms": np.median(waits_ms), "95th percentile ms": np.quantile(waits_ms, 0.95)},
        )


if __name__ == "__main__":
    benchmarks()
