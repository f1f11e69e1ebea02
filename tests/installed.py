"""The product as users get it: built into a wheel, and installed away from the checkout."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def install(folder):
    """Return the command, and the environment that finds it."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", folder, ROOT], check=True, capture_output=True)
    return [sys.executable, "-P", folder / "bin" / "contourdesk"], os.environ | {"PYTHONPATH": str(folder)}
