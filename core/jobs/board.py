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


def submit(workspace: Workspace, *jobs: tuple[str, Task]) -> None:
    """Each with its title."""
    with workspace.transaction() as database:
        rows = [(title, task.model_dump_json()) for title, task in jobs]
        database.executemany("INSERT INTO jobs (title, task) VALUES (?, ?)", rows)
    _ensure_worker(workspace)


def unfinished_jobs(workspace: Workspace, *types: type[Task], mentioning: str = "") -> list[Job]:
    """A job that succeeds leaves the list. Asking also revives the queue after a crash."""
    if workspace.value("SELECT 1 FROM jobs WHERE state != 'failed'"):
        _ensure_worker(workspace)
    rows = workspace.rows("SELECT * FROM jobs WHERE instr(task, ?) ORDER BY id", mentioning)
    jobs = [Job(row[0], row[1], TASK_READER.validate_json(row[2]), *row[3:]) for row in rows]
    return [job for job in jobs if not types or isinstance(job.task, types)]


def retry(workspace: Workspace, job_id: int) -> None:
    workspace.write(
        "UPDATE jobs SET state = 'waiting', progress = 0, message = '' WHERE id = ? AND state = 'failed'", job_id
    )
    _ensure_worker(workspace)


def dismiss(workspace: Workspace, *job_ids: int) -> None:
    """A running job stops at its next report of progress."""
    with workspace.transaction() as database:
        database.executemany("DELETE FROM jobs WHERE id = ?", [(job_id,) for job_id in job_ids])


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
