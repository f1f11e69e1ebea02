"""Pictures of words and numbers."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from models.arrays import Array
from models.synthetic.chance import Dice

FONT_PX = 44
ALPHABETS = (
    "aaabcdeeeefghiijkllmnnooprrssttuvwyz",
    "aaabcdeeeefghiijkllmnnooprrssttuvwyz",
    "аабвгдеежзииклмннооопрсттуфхцчшыья",
    "ααβγδεζηθικλμνξοοπρστυφχψω",
)


def word(dice: Dice, font: Path | None) -> Array:
    # The built-in font has Latin letters only.
    alphabet = dice.pick(ALPHABETS) if font else ALPHABETS[0]
    text = "".join(dice.pick(alphabet) for _ in range(dice.integers(1, 10)))
    if dice.chance(0.3):
        return picture(dice.pick(["", " ", "   "]).join(text.upper()), font)
    return picture(text.capitalize(), font)


def pick_font(dice: Dice, fonts: Sequence[Path]) -> Path | None:
    return dice.pick(fonts) if fonts else None


def picture(text: str, font: Path | None) -> Array:
    """Glyphs are cached and set side by side, which is far quicker than laying out each word."""
    row = np.hstack([_glyph(character, font) for character in text])
    inked = np.flatnonzero(row.any(axis=1))
    return row[inked[0] : inked[-1] + 1] if len(inked) > 8 else row


@cache
def _glyph(character: str, font: Path | None) -> Array:
    face = ImageFont.truetype(font, FONT_PX) if font else ImageFont.load_default(FONT_PX)
    canvas = Image.new("L", (max(4, round(face.getlength(character))), FONT_PX * 3 // 2))
    ImageDraw.Draw(canvas).text((0, FONT_PX), character, 255, face, anchor="ls")
    return np.asarray(canvas)
