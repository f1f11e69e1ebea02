"""The list of jobs, as the app sees it."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from core.jobs.tasks import TASK_READER, Task
from core.store.workspace import Workspace

PACKAGE_FOLDER = Path(__file__).parents[2]

_workers: dict[Path, subprocess.Popen[bytes]] = {}


@dataclass
class Job:
    id: int
    title: str
    task: Task
    state: Literal["waiting", "running", "failed"]
    progress: float
    message: str


def worker_lock(workspace: Workspace) -> FileLock:
    """Held by the one process that runs jobs. The system frees it if that process dies."""
    return FileLock(workspace.root / "worker.lock")


def submit(workspace: Workspace, title: str, task: Task) -> None:
    workspace.write("INSERT INTO jobs (title, task) VALUES (?, ?)", title, task.model_dump_json())
    _ensure_worker(workspace)


def unfinished_jobs(workspace: Workspace) -> list[Job]:
    """A job that succeeds leaves the list. Asking also revives the queue after a crash."""
    if workspace.value("SELECT 1 FROM jobs WHERE state != 'failed'"):
        _ensure_worker(workspace)
    rows = workspace.rows("SELECT * FROM jobs ORDER BY id")
    return [Job(row[0], row[1], TASK_READER.validate_json(row[2]), *row[3:]) for row in rows]


def retry(workspace: Workspace, job_id: int) -> None:
    workspace.write(
        "UPDATE jobs SET state = 'waiting', progress = 0, message = '' WHERE id = ? AND state = 'failed'", job_id
    )
    _ensure_worker(workspace)


def dismiss(workspace: Workspace, job_id: int) -> None:
    """A running job stops at its next report of progress."""
    workspace.write("DELETE FROM jobs WHERE id = ?", job_id)


def _ensure_worker(workspace: Workspace) -> None:
    started = _workers.get(workspace.root)
    if started and started.poll() is None:
        return
    try:
        worker_lock(workspace).acquire(blocking=False).lock.release()
    except Timeout:
        return
    command = [sys.executable, "-m", "core.jobs.worker", str(workspace.root)]
    _workers[workspace.root] = subprocess.Popen(
        command, cwd=PACKAGE_FOLDER, stdin=subprocess.DEVNULL, start_new_session=True
    )
