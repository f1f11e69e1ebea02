"""A workspace folder and its database."""

import os
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from core.problems import BadFile, Problem

FORMAT_VERSION = 1
WORKSPACE_VARIABLE = "CONTOURDESK_WORKSPACE"
BUSY_TIMEOUT_S = 60
ABANDONED_S = 3600


class Workspace:
    """One connection, which the threads of a process take in turns."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = (root or Path(os.environ.get(WORKSPACE_VARIABLE) or "~/contourdesk")).expanduser().resolve()
        self._lock = threading.RLock()
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(
                self.root / "workspace.sqlite", timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False
            )
            self._database.row_factory = sqlite3.Row
            # FULL, because an edit must be on the disk before it is acknowledged.
            for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
                self._database.execute(f"PRAGMA {pragma}")
            self._prepare()
        except (OSError, sqlite3.Error) as error:
            raise BadFile(self.root, f"cannot be opened as a workspace: {error}") from error

    def rows(self, query: str, *values: Any) -> list[sqlite3.Row]:
        with self._lock:
            return self._database.execute(query, values).fetchall()

    def value(self, query: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def write(self, statement: str, *values: Any) -> None:
        with self.transaction() as database:
            database.execute(statement, values)

    @contextmanager
    def transaction(self, mode: str = "IMMEDIATE") -> Iterator[sqlite3.Connection]:
        """A transaction begun inside another is part of it. DEFERRED gives a steady view to read."""
        with self._lock:
            if self._database.in_transaction:
                yield self._database
                return
            try:
                with self._database:
                    self._database.execute(f"BEGIN {mode}")
                    yield self._database
            except sqlite3.OperationalError as error:
                raise Problem(f"Nothing was saved, because the workspace cannot be written: {error}.") from error

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A scratch folder on the workspace's own disk. Those that a crash left behind are swept away."""
        for old in self.root.glob("staging/*"):
            with suppress(OSError):
                if time.time() - old.stat().st_mtime > ABANDONED_S:
                    shutil.rmtree(old)
        folder = self.root / "staging" / uuid4().hex
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def _prepare(self) -> None:
        if self.value("PRAGMA user_version") == 0:
            with self.transaction() as database:
                # Asked again under the lock, in case another process has just made it.
                if self.value("PRAGMA user_version") == 0:
                    for statement in Path(__file__).with_name("schema.sql").read_text("utf-8").split(";\n"):
                        database.execute(statement)
                    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        if self.value("PRAGMA user_version") > FORMAT_VERSION:
            raise BadFile(self.root, "was written by a newer Contour Desk: upgrade to open it")
