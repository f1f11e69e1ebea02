"""Kill the server or a job at random moments, or fill the disk: `python -m benchmarks.faults --help`.

A limit on the size of files stands in for the full disk, so this needs Linux.
"""

import multiprocessing
import resource
import threading
from collections import Counter
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path

import pyogrio
import typer

from benchmarks.common import report, scratch
from benchmarks.large_sheet import add_gappy_sheet
from benchmarks.server import EditorClient, Server
from core.export.sheets import export_sheet
from core.jobs.tasks import AddSheet, ExtractAgain, Task, Train
from core.jobs.worker import work
from core.problems import Problem
from core.review.desk import Desk
from core.settings import Settings
from core.store import log
from core.store.models import model_path, trained_models
from core.store.sheets import all_sheets, sheet_by_id
from core.store.workspace import Workspace
from models.synthetic.chance import Dice
from models.weights import network_from

ACTIVITIES = ("editing", "adding", "extracting", "training", "exporting")
# About how long each takes, so that a kill may come at any stage of it.
LONGEST_S = {"editing": 0.4, "adding": 1.2, "extracting": 1.5, "training": 3, "exporting": 0.4}
RETRY_EVERY = 12


class Ordeal:
    def __init__(self, folder: Path, workspace: Workspace, seed: int) -> None:
        self.folder, self.workspace, self.dice = folder, workspace, Dice(seed)
        self.sheet_id = add_gappy_sheet(workspace, folder, contours=12, gaps_each=2, width=400, vertices_each=100).id
        self.acknowledged: list[str] = []
        self.tally: Counter[str] = Counter()
        self.processes = multiprocessing.get_context("forkserver")
        self.processes.set_forkserver_preload(
            ["core.jobs.worker", "core.export.sheets", "models.finetune", "models.inference"]
        )

    def round(self, activity: str, is_disk_full: bool) -> None:
        limit_bytes = int(self.dice.log_uniform(4e4, 1e6)) if is_disk_full else None
        if is_disk_full:  # a long log would be over the limit at once, and nothing would get under way
            self.workspace.value("PRAGMA wal_checkpoint(TRUNCATE)")
        after_s = self.dice.uniform(0, LONGEST_S[activity])
        if activity == "editing":
            self._edit(after_s, limit_bytes)
        else:
            if task := self._task(activity):
                self.workspace.write("INSERT INTO jobs (title, task) VALUES (?, ?)", activity, task.model_dump_json())
            self._run(activity, None if is_disk_full else after_s, limit_bytes)
            self._run("recovering", None, None)
        self.tally["rounds"] += 1
        self.check()

    def retry_failed_jobs(self) -> None:
        """The last of each kind, with nothing in its way."""
        self.tally["jobs shown as failed"] += self.workspace.value("SELECT count(*) FROM jobs WHERE state = 'failed'")
        self.workspace.write("DELETE FROM jobs WHERE id NOT IN (SELECT max(id) FROM jobs GROUP BY title)")
        self.workspace.write("UPDATE jobs SET state = 'waiting'")
        self._run("retrying", None, None)
        assert not self.workspace.rows("SELECT message FROM jobs"), "a job failed again"

    def check(self) -> None:
        workspace = Workspace(self.workspace.root)
        assert workspace.value("PRAGMA integrity_check") == "ok"
        assert not workspace.rows("SELECT 1 FROM jobs WHERE state = 'running'"), "a dead job still shows as running"
        sheets = all_sheets(workspace)
        for sheet in (sheets[0], sheets[-1]):
            desk = Desk(workspace, sheet.id)
            assert desk.site.evidence and sheet.thumbnail_path.stat().st_size and sheet.source_path.stat().st_size
            assert desk.inspector.counts()["errors"] == sheet.open_errors
        standing = {entry.batch for entry in log.entries(sheets[0], "is_active")}
        assert standing >= set(self.acknowledged), "an acknowledged edit was lost"
        for model in trained_models(workspace)[-1:]:
            network_from(model_path(workspace, model.name).read_bytes())
        if (out := self.folder / "out.gpkg").exists():
            assert pyogrio.read_info(out, "contours")["features"] and pyogrio.read_info(out, "layer_styles")["features"]

    def _task(self, activity: str) -> Task | None:
        tasks: dict[str, Task] = {
            "adding": AddSheet(scan=self.folder / "gappy.tif", settings=Settings()),
            "extracting": ExtractAgain(sheet_id=self.sheet_id, settings=Settings()),
            "training": Train(parent="shipped", minutes=0.005),
        }
        return tasks.get(activity)

    def _edit(self, kill_after_s: float, limit_bytes: int | None) -> None:
        with Server(self.workspace) as server:
            client = EditorClient(server, self.sheet_id)
            client.exchange()
            if limit_bytes:
                resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (limit_bytes, limit_bytes))
            threading.Timer(kill_after_s + 0.05, server.process.kill).start()
            with suppress(OSError, HTTPException, ValueError):
                while True:
                    start = self.dice.uniform((10, 20), (380, 240))
                    points = [start.tolist(), (start + self.dice.uniform(2, 9, 2)).tolist()]
                    client.exchange({"action": "tool", "tool": "draw", "points": points, "reach": 0.1})
        self.acknowledged += client.acknowledged
        self.tally["edits acknowledged"] = len(self.acknowledged)

    def _run(self, activity: str, kill_after_s: float | None, limit_bytes: int | None) -> None:
        if activity == "recovering":  # a job that had not begun would now run, and take the round's time again
            self.workspace.write("DELETE FROM jobs WHERE state = 'waiting'")
        out = self.folder / "out.gpkg" if activity == "exporting" else None
        process = self.processes.Process(target=_child, args=(self.workspace.root, self.sheet_id, out, limit_bytes))
        process.start()
        process.join(kill_after_s)
        self.tally["jobs killed"] += process.is_alive()
        process.kill()
        process.join()


def _child(root: Path, sheet_id: str, out: Path | None, limit_bytes: int | None) -> None:
    workspace = Workspace(root)
    if limit_bytes:
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit_bytes, limit_bytes))
    with suppress(Problem):
        export_sheet(sheet_by_id(workspace, sheet_id), out) if out else work(workspace)


def survive(rounds: int = 200, full_disk: bool = False, seed: int = 0) -> Counter[str]:
    """It stops with an assertion as soon as anything is lost."""
    with scratch() as (folder, workspace):
        ordeal = Ordeal(folder, workspace, seed)
        # Training needs a label.
        while not ordeal.acknowledged:
            ordeal.round("editing", is_disk_full=False)
        for index in range(1, rounds + 1):
            ordeal.round(ACTIVITIES[index % len(ACTIVITIES)], full_disk)
            if index % (RETRY_EVERY * len(ACTIVITIES)) == 0 or index == rounds:
                ordeal.retry_failed_jobs()
        ordeal.check()
    report("full disk" if full_disk else "kills", ordeal.tally)
    return ordeal.tally


if __name__ == "__main__":
    typer.run(survive)
