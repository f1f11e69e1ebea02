"""Working through many scans: here, on every core, or on a dask cluster. Only this process writes."""

import os
import pickle
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import psutil

from core.problems import Problem
from core.progress import Progress, part_of

BYTES_PER_WORKER = 2_500_000_000
TASKS_AHEAD_PER_WORKER = 2
CONNECT_TIMEOUT_S = 15


class Work(Protocol):
    """One scan's. `compute` may run on another machine; the other methods run here."""

    scan: Path

    def is_done(self) -> bool: ...
    def check(self) -> None: ...
    def compute(self, progress: Progress = ...) -> Any: ...
    def store(self, computed: Any) -> str: ...


class Outcome(NamedTuple):
    message: str
    has_failed: bool = False


class Crew:
    """`runner` calls a pickled function and pickles its result. Workers find it, and so our modules, by its name."""

    def __init__(self, runner: Callable[[bytes], bytes], workers: int | None = None, scheduler: str | None = None):
        affordable = int(psutil.virtual_memory().available // BYTES_PER_WORKER)
        self.runner, self.scheduler = runner, scheduler
        self.workers = workers or max(1, min(_core_count(), affordable))
        self._client: Any = None

    def run(self, works: Sequence[Work], progress: Progress) -> Iterator[Outcome]:
        """Of several scans, those that an earlier run finished are skipped. A bad one does not stop the rest."""
        left = [work for work in works if len(works) == 1 or not work.is_done()]
        if len(left) < len(works):
            yield Outcome(f"Skipped {len(works) - len(left):,} that an earlier run finished.")
        if self.scheduler or min(self.workers, len(left)) > 1:
            yield from self._in_parallel(left, progress)
            return
        for index, work in enumerate(left):
            share = part_of(progress, index / len(left), (index + 1) / len(left))
            yield _finished(work, partial(_checked, work, partial(work.compute, share)))

    def _in_parallel(self, works: list[Work], progress: Progress) -> Iterator[Outcome]:
        """Results are stored in order, so that scans of one name are always numbered alike."""
        self.workers = min(self.workers, len(works))
        waiting, executor = deque(works), self._executor(self.workers)
        running: deque[tuple[Work, Future[bytes]]] = deque()
        try:
            while waiting or running:
                while waiting and len(running) < TASKS_AHEAD_PER_WORKER * self._worker_count():
                    running.append((waiting[0], self._submit(executor, waiting.popleft())))
                done = len(works) - len(waiting) - len(running)
                progress(done / len(works), f"{done:,} of {len(works):,}")
                work, future = running.popleft()
                if isinstance(future.exception(), BrokenExecutor):
                    # Any of the running scans may have killed it, so this one gets a worker to itself.
                    waiting.extendleft(reversed([other for other, _ in running]))
                    running.clear()
                    with self._executor(1) as alone:
                        future = self._submit(alone, work)
                    executor = self._executor(self.workers)
                yield _finished(work, lambda future=future: pickle.loads(future.result()))  # type: ignore[misc]
        finally:
            for _, future in running:
                future.cancel()
            executor.shutdown(wait=not self.scheduler)
            if self._client:
                self._client.close()

    def _submit(self, executor: Executor, work: Work) -> Future[bytes]:
        try:
            work.check()
            return executor.submit(self.runner, pickle.dumps(work.compute))
        except (Problem, BrokenExecutor) as error:
            failed: Future[bytes] = Future()
            failed.set_exception(error)
            return failed

    def _executor(self, workers: int) -> Executor:
        if not self.scheduler:
            # Inherited by the workers, whose thread pools would otherwise fight over the cores.
            threads = str(max(1, _core_count() // workers))
            os.environ.update(OMP_NUM_THREADS=threads, OPENBLAS_NUM_THREADS=threads, OPENCV_FOR_THREADS_NUM=threads)
            return ProcessPoolExecutor(workers, get_context("spawn"))
        try:
            from distributed import Client

            self._client = Client(self.scheduler, timeout=CONNECT_TIMEOUT_S)
        except ImportError as error:
            raise Problem("--scheduler needs dask: install contourdesk[cluster].") from error
        except (OSError, ValueError) as error:
            raise Problem(f"No dask scheduler answers at {self.scheduler}.") from error
        executor: Executor = self._client.get_executor(pure=False)
        return executor

    def _worker_count(self) -> int:
        return max(1, sum(self._client.nthreads().values())) if self._client else self.workers


def _core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _checked(work: Work, compute: Callable[[], Any]) -> Any:
    work.check()
    return compute()


def _finished(work: Work, result: Callable[[], Any]) -> Outcome:
    try:
        computed = result()
        if isinstance(computed, Exception):
            raise computed
        return Outcome(work.store(computed))
    except Problem as problem:
        return Outcome(str(problem), True)
    except Exception as error:  # a lost worker, or a fault of ours: one scan must not stop an atlas
        return Outcome(f"{work.scan.name} failed: {type(error).__name__}: {str(error).partition(chr(10))[0]}", True)
