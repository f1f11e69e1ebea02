import numpy as np
import pytest
import torch

from models.doubt import is_doubtful
from models.examples import centreline_mask
from models.inference import Segmenter
from models.prediction import NUMBER, SHIPPED_WEIGHTS, prediction_of_ridges
from models.synthetic.chance import Dice
from models.weights import network_from
from tests.shapes import picture_of, wave

LINES = [wave(y, 0, 256) for y in range(20, 250, 16)]
CLEAN = picture_of(LINES, 256, 256)
# A band across the middle has lost its ink.
WORN = np.where((np.abs(np.arange(256) - 128) < 40)[:, None], Dice(0).integers(150, 256, CLEAN.shape, np.uint8), CLEAN)


@pytest.mark.parametrize(("strength", "in_number", "expected"), [(1, 0, False), (0.4, 0, True), (0.4, 255, False)])
def test_half_seen_lines_are_doubtful_except_in_numbers(strength, in_number, expected):
    prediction = prediction_of_ridges((centreline_mask((256, 256), LINES, 2) * strength).astype(np.uint8))
    prediction.details[..., NUMBER] = in_number
    assert is_doubtful(prediction) == expected


def test_only_the_doubtful_tile_of_a_batch_goes_through_the_second_stage():
    predict = Segmenter(network_from(SHIPPED_WEIGHTS.read_bytes()), torch.device("cpu"))
    drafts, answers = (predict([CLEAN, WORN], None, is_draft) for is_draft in (True, False))
    assert np.array_equal(drafts[0].probability, answers[0].probability)
    (alone,) = predict([WORN], None)
    from_draft, from_alone = (
        np.abs(answers[1].probability - each.probability.astype(int)) for each in (drafts[1], alone)
    )
    assert from_draft.sum() > 5 * from_alone.sum()
