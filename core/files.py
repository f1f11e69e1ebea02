"""Writing a file whole or not at all."""

import os
import shutil
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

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


def write_whole(path: Path, content: bytes | BinaryIO) -> None:
    """The old file stays until the new one is safely on the disk."""
    check_writable(path)
    try:
        with TemporaryDirectory(prefix=".writing-", dir=path.parent) as folder:
            with Path(folder, "part").open("wb") as file:
                shutil.copyfileobj(BytesIO(content) if isinstance(content, bytes) else content, file)
                file.flush()
                os.fsync(file.fileno())
            Path(folder, "part").replace(path)
    except OSError as error:
        raise BadFile(path, f"cannot be written: {error.strerror}") from error


def free_name(wanted: str, taken: Iterable[str]) -> str:
    return free_names([*taken, wanted])[-1]


def free_names(wanted: Iterable[str]) -> list[str]:
    """Number those that repeat. Letter case is ignored, because it is in the file names of Windows and macOS."""
    names: dict[str, str] = {}
    for stem in wanted:
        name, number = stem, 1
        while name.casefold() in names:
            number += 1
            name = f"{stem}-{number}"
        names[name.casefold()] = name
    return list(names.values())
