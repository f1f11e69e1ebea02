"""How long work reports on itself."""

from collections.abc import Callable

# Called with the share that is done, from 0 to 1, and what is being done now.
type Progress = Callable[[float, str], None]


def unreported(share: float, step: str) -> None:
    """For callers that show no progress."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda share, step: progress(start + share * (end - start), step)
