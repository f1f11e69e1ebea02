"""How long work reports on itself."""

from collections.abc import Callable
from typing import TypeAlias

# Called with the share that is done, from 0 to 1, and what is being done now.
Progress: TypeAlias = Callable[[float, str], None]


def unreported(share: float, step: str) -> None:
    """For callers that show no progress."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda share, step: progress(start + share * (end - start), step)
