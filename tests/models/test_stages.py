import numpy as np
import pytest
import torch

from models.doubt import doubtful_windows
from models.examples import centreline_mask
from models.inference import Segmenter
from models.ink import network_input
from models.prediction import NUMBER, SHIPPED_WEIGHTS, prediction_of_ridges
from models.spans import Span
from models.synthetic.chance import Dice
from models.weights import network_from
from tests.shapes import picture_of, wave

LINES = [wave(y, 0, 256) for y in range(20, 250, 16)]
CLEAN = picture_of(LINES, 256, 256)
# A band across the middle has lost its ink.
WORN = np.where((np.abs(np.arange(256) - 128) < 40)[:, None], Dice(0).integers(150, 256, CLEAN.shape, np.uint8), CLEAN)


def half_seen_at(*places):
    probability = np.zeros((320, 480), np.uint8)
    for row, column in places:
        probability[row, column] = 100
    return prediction_of_ridges(probability)


@pytest.mark.parametrize(
    ("strength", "in_number", "expected"), [(1, 0, []), (0.4, 0, [(Span(0, 256, 0, 256),) * 2]), (0.4, 255, [])]
)
def test_half_seen_lines_are_doubtful_except_in_numbers(strength, in_number, expected):
    prediction = prediction_of_ridges((centreline_mask((256, 256), LINES, 2) * strength).astype(np.uint8))
    prediction.details[..., NUMBER] = in_number
    assert doubtful_windows(prediction) == expected


def test_a_window_has_context_and_keeps_its_rim_only_at_the_edge_of_the_picture():
    assert doubtful_windows(half_seen_at((170, 200), (3, 479))) == [
        (Span(0, 64, 0, 48), Span(416, 64, 432, 480)),
        (Span(112, 112, 128, 208), Span(144, 112, 160, 240)),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_every_doubt_is_answered_by_some_window(seed):
    places = Dice(seed).integers(0, (320, 480), (2 + 3 * seed, 2))
    is_answered = np.zeros((320, 480), bool)
    for y, x in doubtful_windows(half_seen_at(*places)):
        is_answered[y.kept(0, 1), x.kept(0, 1)] = True
    assert is_answered[tuple(places.T)].all()


def test_a_blemish_is_thought_over_as_in_the_whole_picture_and_the_rest_is_left_alone():
    network, picture = network_from(SHIPPED_WEIGHTS.read_bytes()), CLEAN.copy()
    picture[104:152, 120:168] = WORN[104:152, 120:168]
    predict = Segmenter(network, torch.device("cpu"))
    draft, answer = (predict([picture], None, is_draft)[0].probability.astype(int) for is_draft in (True, False))
    with torch.inference_mode():
        outputs = network(torch.from_numpy(network_input(picture, None)).permute(2, 0, 1)[None])[1]
    whole, blemish = outputs.centreline[0, 0].sigmoid().numpy() * 255, np.s_[104:152, 120:168]
    assert np.abs(answer - whole)[blemish].sum() < 0.5 * np.abs(draft - whole)[blemish].sum()
    assert np.array_equal(answer[:, :48], draft[:, :48])


def test_only_the_doubtful_tile_of_a_batch_goes_through_the_second_stage():
    predict = Segmenter(network_from(SHIPPED_WEIGHTS.read_bytes()), torch.device("cpu"))
    drafts, answers = (predict([CLEAN, WORN], None, is_draft) for is_draft in (True, False))
    assert np.array_equal(drafts[0].probability, answers[0].probability)
    (alone,) = predict([WORN], None)
    from_draft, from_alone = (
        np.abs(answers[1].probability - each.probability.astype(int)) for each in (drafts[1], alone)
    )
    assert from_draft.sum() > 5 * from_alone.sum()
