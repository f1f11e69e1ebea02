"""Writing a file whole or not at all."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from core.problems import BadFile


def check_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Fail before the work starts, not after it."""
    if path.is_dir():
        raise BadFile(path, "is a folder, so no file can take its name")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise BadFile(path, "is one of the inputs, and inputs are never replaced")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        TemporaryDirectory(dir=path.parent).cleanup()
    except OSError as error:
        raise BadFile(path, f"cannot be written: {error.strerror}") from error


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which replaces `path` if the block succeeds."""
    check_writable(path)
    with TemporaryDirectory(prefix=".writing-", dir=path.parent) as folder:
        scratch = Path(folder, "part").with_suffix(path.suffix.lower())
        yield scratch
        scratch.replace(path)


def free_name(wanted: str, taken: Iterable[str]) -> str:
    """Letter case is ignored, because it is in the file names of Windows and macOS."""
    used = {name.casefold() for name in taken}
    name, number = wanted, 1
    while name.casefold() in used:
        number += 1
        name = f"{wanted}-{number}"
    return name
