"""Failures that a user can cause and mend. Their messages are shown as they are."""

from pathlib import Path


class Problem(Exception):
    """The message is one sentence that gives the cause."""


class BadFile(Problem):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path.name} {cause}.")
        self.path, self.cause = path, cause

    def __reduce__(self) -> tuple[type[BadFile], tuple[Path, str]]:
        """It may have to travel back from a worker."""
        return BadFile, (self.path, self.cause)


class Refused(Problem):
    """An edit that cannot apply. Nothing has changed."""
