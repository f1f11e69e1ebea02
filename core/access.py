"""Who may use the app, and which of this machine's files they may name."""

import os
from collections.abc import Sequence
from ipaddress import ip_address
from pathlib import Path

from core.problems import Problem
from core.scans.reader import find_scans

# The command passes its options to the app in these.
SIGN_IN_VARIABLE = "CONTOURDESK_SIGN_IN"
FOLDERS_VARIABLE = "CONTOURDESK_FOLDERS"


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def needs_sign_in(address: str | None) -> bool:
    return bool(os.environ.get(SIGN_IN_VARIABLE) or (address and not is_loopback(address)))


def shared_folders() -> list[Path]:
    return [Path(folder) for folder in os.environ.get(FOLDERS_VARIABLE, "").split(os.pathsep) if folder]


def scans_within(typed: str, folders: Sequence[Path]) -> list[Path]:
    """A relative path starts from the first folder. Links that lead out of the folders are refused too."""

    def checked(path: Path) -> Path:
        # Before the disk is asked: on Windows, even looking at a path can contact another machine.
        plain = Path(os.path.normpath(path))
        if not any(plain.is_relative_to(f) and plain.resolve().is_relative_to(f.resolve()) for f in folders):
            raise Problem("That is outside the folders which this server shares.")
        return plain

    return [checked(scan) for scan in find_scans([checked(folders[0] / typed if folders else Path(typed))])]
