"""Recognising work that has been done before, so that a batch can resume."""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from core.extraction import ModelFile
from core.scans.side_files import side_files
from core.settings import Settings


def input_files(scan: Path, others: Iterable[Path | None], settings: Settings) -> list[Path]:
    return [path.resolve() for path in (scan, *side_files(scan), *others, settings.sheet_index) if path]


def fingerprint_of(
    scan: Path, others: Iterable[Path | None], settings: Settings, model: ModelFile, *extras: str
) -> str:
    """It changes with the inputs' places, sizes and times, with the settings, and with the model."""
    paths = input_files(scan, others, settings)
    files = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.is_file()]
    return sha256(
        repr((files, settings.model_dump_json(exclude={"device"}), model.digest, extras)).encode()
    ).hexdigest()
