"""The demo sheet: a generated map, worn enough to leave errors of each type."""

from pathlib import Path

import numpy as np

from core.generated import write_sheet
from models.synthetic.sheet import draw_sheet
from models.synthetic.style import Style

SEED = 9
HEIGHT_PX, WIDTH_PX = 1100, 1600
INKS = {
    "relief": (0.72, 0.42, 0.2),
    "black": (0.15, 0.15, 0.17),
    "water": (0.15, 0.5, 0.8),
    "red": (0.85, 0.2, 0.2),
    "wood": (0.8, 0.92, 0.68),
    "lake": (0.75, 0.88, 0.97),
    "fill": (0.98, 0.88, 0.7),
}


def write_demo(folder: Path) -> tuple[Path, Path]:
    """Return the scan and its truth."""
    style = Style(
        paper=np.array([0.98, 0.96, 0.9], np.float32),
        inks={name: np.array(colour, np.float32) for name, colour in INKS.items()},
        stroke_px=2.0,
        index_stroke_px=3.5,
        spacing_px=13,
        clutter=0.35,
        own_ink_share=0.1,
        wear=0.4,
        numbers_per_square=28,
    )
    return write_sheet(folder / "demo.tif", draw_sheet(SEED, (HEIGHT_PX, WIDTH_PX), style=style))
