"""The look of one map series: inks, paper and pen."""

import colorsys
from dataclasses import dataclass

import numpy as np

from models.arrays import Array
from models.synthetic.chance import Dice


@dataclass
class Style:
    paper: Array
    inks: dict[str, Array]  # the share of red, green and blue light that each ink lets through
    stroke_px: float
    index_stroke_px: float
    spacing_px: float
    clutter: float  # 1 is an ordinary sheet
    own_ink_share: float  # how much of the other detail is printed in the contours' ink
    wear: float  # 0 is a fresh print, 1 a battered one
    has_contours: bool = True
    has_form_lines: bool = False
    has_collar: bool = False
    is_monochrome: bool = False
    is_classified: bool = False  # each pixel was given to one ink, as in a USGS digital raster graphic
    numbers_per_square: float = 10

    @property
    def ink_tells(self) -> bool:
        """Whether a black line can be told from a contour by its colour alone."""
        return not self.is_monochrome and bool(np.ptp(self.inks["relief"]) > 0.13)


def random_style(dice: Dice) -> Style:
    def colour(hue_deg: tuple[float, float], saturation: tuple[float, float], value: tuple[float, float]) -> Array:
        hue = dice.uniform(*hue_deg) / 360 % 1
        rgb = colorsys.hsv_to_rgb(hue, dice.uniform(*saturation), dice.uniform(*value))
        return np.array(rgb, np.float32)

    inks = {
        "relief": colour((10, 38), (0.4, 0.92), (0.45, 0.92)),
        "black": colour((0, 360), (0, 0.25), (0.03, 0.4)),
        "water": colour((180, 225), (0.4, 1), (0.5, 0.95)),
        "red": colour((-65, 4), (0.5, 0.95), (0.6, 1)),
        "wood": colour((65, 150), (0.1, 0.5), (0.72, 0.97)),
        "lake": colour((175, 220), (0.1, 0.45), (0.7, 1)),
        "fill": colour((-20, 55), (0.15, 0.9), (0.8, 1)),
    }
    is_monochrome = dice.chance(0.14)
    if is_monochrome:
        inks |= dict.fromkeys(("relief", "water", "red"), inks["black"])
        inks |= {name: colour((0, 1), (0, 0), (0.8, 1)) for name in ("wood", "fill")}
        inks["lake"] = colour((0, 1), (0, 0), (0.65, 0.85))
    elif dice.chance(0.05):  # black, with the water in colour
        inks |= dict.fromkeys(("relief", "red"), inks["black"])
    elif dice.chance(0.2):  # sepia and grey
        inks["relief"] = colour((-15, 40), (0.2, 0.6), (0.3, 0.65))
    elif dice.chance(0.12):
        inks["relief"] = colour((0, 360), (0.35, 0.9), (0.35, 0.8))
        inks["black"] = dice.pick([inks["black"], colour((10, 30), (0.5, 0.9), (0.4, 0.7))])
    if not is_monochrome and dice.chance(0.2):  # blue fades to a greenish grey
        inks |= {
            "water": colour((150, 225), (0.2, 0.5), (0.35, 0.7)),
            "lake": colour((140, 225), (0.1, 0.25), (0.6, 0.9)),
        }
    stroke_px, is_dark = dice.log_uniform(1.1, 3.6), np.ptp(inks["relief"]) < 0.3
    tightest_px = 1.3 * stroke_px + 2
    return Style(
        paper=colour((25, 60), (0, dice.pick([0.05, 0.15, 0.4])), (dice.pick([0.7, 0.9, 0.96]), 1)),
        inks=inks,
        stroke_px=stroke_px,
        index_stroke_px=stroke_px * dice.uniform(1.3, 2.1),
        spacing_px=dice.log_uniform(tightest_px, dice.pick([14, 24, 50, 150])),
        clutter=dice.log_uniform(0.4, 2.4),
        own_ink_share=dice.pick([0, 0.05, 0.15, 0.3]),
        wear=dice.uniform(0, 1),
        has_contours=not dice.chance(0.22 if inks["relief"] is inks["black"] else 0.05),
        has_form_lines=dice.chance(0.14 if is_dark else 0.05),
        has_collar=dice.chance(0.1),
        is_monochrome=is_monochrome,
        is_classified=not is_dark and dice.chance(0.1),
    )
