import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from models.numerals.reader import read_numbers
from models.numerals.strips import NumberBox, straightened


@pytest.mark.parametrize("angle_deg", [0, 50, 180, 260])
@pytest.mark.parametrize("text", ["350", "1240", "72.5"])
def test_a_number_is_read_whichever_way_it_lies(text, angle_deg):
    picture, font = Image.new("RGB", (160, 160), "#f8f4e6"), ImageFont.load_default(24)
    ImageDraw.Draw(picture).text((80, 80), text, "#aa6432", font, anchor="mm")
    image = np.asarray(picture.rotate(angle_deg, Image.Resampling.BICUBIC))
    heading = np.array([np.cos(np.radians(angle_deg % 180)), -np.sin(np.radians(angle_deg % 180))])
    strip = straightened(image, NumberBox(np.array([80, 80]), heading, font.getlength(text) + 2, 19))
    (readings,) = read_numbers([strip], None)
    assert max(readings, key=readings.get) == float(text)
