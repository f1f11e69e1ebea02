"""The margin of a sheet: frame, legend and scale bars."""

import numpy as np

from models.arrays import Array
from models.synthetic import lettering
from models.synthetic.draft import Draft
from models.synthetic.plate import dashes, rectangle

FAR_PX = 4000


def draw_collar(draft: Draft) -> Array:
    """Replace one side of the sheet by its margin, and return the margin's outline."""
    dice = draft.dice
    angle = dice.integers(4) * np.pi / 2 + dice.normal(0, 0.015)
    outward = np.array([np.cos(angle), np.sin(angle)])
    along = outward[::-1] * (-1, 1)
    edge = np.array(draft.shape_px[::-1]) / 2 + outward * dice.uniform(-120, 120)
    margin = rectangle(edge + outward * FAR_PX / 2, outward, FAR_PX, FAR_PX)
    draft.blank_out(margin, list(draft.plates))

    plate, offset_px = draft.plate_for_detail("black"), 0.0
    for _ in range(dice.integers(1, 5)):
        rule = edge + outward * offset_px + np.outer([-1, 1], along) * FAR_PX / 8
        plate.stroke([rule], draft.pen_px() * (dice.pick([1, 1, 3]) if offset_px else 1))
        offset_px += dice.log_uniform(4, 35)
    while offset_px < 350:
        height_px = dice.log_uniform(7, 26)
        offset_px += height_px * dice.uniform(1.3, 2.5)
        plate = draft.plate_for_detail("black", "black", "relief")
        font = lettering.pick_font(dice, draft.fonts)
        for shift_px in np.arange(-250, 250, height_px * 7):
            place = edge + outward * offset_px + along * shift_px
            box = rectangle(place, along, height_px * 6, height_px * 0.6)
            if dice.chance(0.6):
                plate.stamp(lettering.word(dice, font), place, along, height_px)
            elif dice.chance(0.5):
                plate.stroke(dashes(box, [dice.pick([8, 999]), 4]), draft.pen_px())
    return margin
