"""Pictures of words and numbers."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from skimage.morphology import skeletonize

from models.arrays import Array
from models.synthetic.chance import Dice

FONT_PX = 44
ALPHABETS = (
    "aaabcdeeeefghiijkllmnnooprrssttuvwyz",
    "aaabcdeeeefghiijkllmnnooprrssttuvwyz",
    "аабвгдеежзииклмннооопрсттуфхцчшыья",
    "ααβγδεζηθικλμνξοοπρστυφχψω",
)


class Hand(NamedTuple):
    """One engraver's numerals: a font, made wider, slanted, bolder or spaced out."""

    font: Path | None
    stretch: float
    slant: float
    boldness: float
    decimal_sign: str
    tracking_px: int

    @classmethod
    def random(cls, dice: Dice, fonts: Sequence[Path]) -> Self:
        slant = dice.pick([0, 0, dice.uniform(0, 0.35)])
        stretch, tracking_px = dice.log_uniform(0.75, 1.3), dice.pick([0, 0, 0, 2, 4, 8])
        return cls(pick_font(dice, fonts), stretch, slant, dice.uniform(0, 1), dice.pick(".,"), tracking_px)

    def write(self, text: str) -> Array:
        upright = picture(text.replace(".", self.decimal_sign), self.font, self.tracking_px)
        height, width = upright.shape
        placement = np.array([[self.stretch, -self.slant, self.slant * height], [0, 1, 0]])
        written = cv2.warpAffine(upright, placement, (int(width * self.stretch + self.slant * height) + 1, height))
        return cv2.dilate(written, np.ones((3, 3), np.uint8)) if self.boldness > 0.7 else written


def in_one_pen(written: Array, pen_share: float) -> Array:
    """As lettered with a stencil, in strokes that are all this share of the height wide."""
    pen_px = pen_share * len(written)
    spine = skeletonize(np.pad(written, 1) > 127)
    away_px = cv2.distanceTransform((~spine).view(np.uint8), cv2.DIST_L2, 5)
    return np.asarray(np.clip(pen_px / 2 + 0.5 - away_px, 0, 1) * 255, np.uint8)


def has_numerals(font: Path) -> bool:
    """Fonts of ornaments and initials put other shapes, or none, where the digits belong."""
    one, eight = (np.count_nonzero(_glyph(digit, font)) for digit in "18")
    holes = cv2.connectedComponents((np.pad(_glyph("8", font), 1) < 60).view(np.uint8))[0] - 2
    return bool(0 < one < 0.85 * eight and holes in (1, 2))


def word(dice: Dice, font: Path | None) -> Array:
    # The built-in font has Latin letters only.
    alphabet = dice.pick(ALPHABETS) if font else ALPHABETS[0]
    text = "".join(dice.pick(alphabet) for _ in range(dice.integers(1, 10)))
    if dice.chance(0.3):
        return picture(dice.pick(["", " ", "   "]).join(text.upper()), font)
    return picture(text.capitalize(), font)


def pick_font(dice: Dice, fonts: Sequence[Path]) -> Path | None:
    return dice.pick(fonts) if fonts else None


def picture(text: str, font: Path | None, tracking_px: int = 0) -> Array:
    """Glyphs are cached and set side by side, which is far quicker than laying out each word."""
    row = np.hstack([np.pad(_glyph(character, font), ((0, 0), (tracking_px // 2,) * 2)) for character in text])
    inked = np.flatnonzero(row.any(axis=1))
    return row[inked[0] : inked[-1] + 1] if len(inked) > 8 else row


@cache
def _glyph(character: str, font: Path | None) -> Array:
    face = ImageFont.truetype(font, FONT_PX) if font else ImageFont.load_default(FONT_PX)
    canvas = Image.new("L", (max(4, round(face.getlength(character))), FONT_PX * 3 // 2))
    ImageDraw.Draw(canvas).text((0, FONT_PX), character, 255, face, anchor="ls")
    return np.asarray(canvas)
