"""The process that works through a workspace's jobs, and ends when none is left."""

import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from core.jobs.board import worker_lock
from core.jobs.tasks import TASK_READER
from core.jobs.uploads import remove_unused_uploads
from core.problems import Problem
from core.store.workspace import Workspace

REPORT_EVERY_S = 0.3


class Dismissed(Exception):
    pass


def work(workspace: Workspace) -> None:
    with suppress(Timeout), worker_lock(workspace).acquire(timeout=1):
        # With the lock held, a job that is marked as running has lost its worker.
        workspace.write("UPDATE jobs SET state = 'failed', message = 'It was interrupted.' WHERE state = 'running'")
        while rows := workspace.rows("SELECT id, task FROM jobs WHERE state = 'waiting' ORDER BY id LIMIT 1"):
            _run(workspace, *rows[0])
        remove_unused_uploads(workspace)


def _run(workspace: Workspace, job_id: int, task: str) -> None:
    reported_at = 0.0

    def report(share: float, step: str) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > REPORT_EVERY_S:
            reported_at = time.monotonic()
            if not workspace.value("SELECT 1 FROM jobs WHERE id = ?", job_id):
                raise Dismissed
            workspace.write(
                "UPDATE jobs SET state = 'running', progress = ?, message = ? WHERE id = ?", share, step, job_id
            )

    try:
        report(0, "Starting")
        TASK_READER.validate_json(task).run(workspace, report)
    except Dismissed:
        return
    except Exception as error:  # one bad job must not stop the rest
        if not isinstance(error, Problem):
            traceback.print_exc()
        workspace.write("UPDATE jobs SET state = 'failed', message = ? WHERE id = ?", str(error) or repr(error), job_id)
    else:
        workspace.write("DELETE FROM jobs WHERE id = ?", job_id)


if __name__ == "__main__":
    work(Workspace(Path(sys.argv[1])))
