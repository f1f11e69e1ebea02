import numpy as np

from core.tracing.second_look import reconsidered
from models.examples import centreline_mask
from models.prediction import prediction_of_ridges
from tests.shapes import picture_of

LINE = np.array([(20.0, 60.0), (300.0, 60.0)])
PICTURE, CLEAR = picture_of([LINE], 320, 256), centreline_mask((256, 320), [LINE], 2)


def sees_dark_ink(images, ink):
    return [prediction_of_ridges((image[..., 2] < 140).astype(np.uint8) * 255) for image in images]


def test_a_doubtful_answer_is_mended_in_place_by_the_second_look():
    doubtful = (CLEAR * 0.4).astype(np.uint8)
    mended = reconsidered(sees_dark_ink, PICTURE, None, prediction_of_ridges(doubtful)).probability
    assert mended[59:61, 30:290].min() > 150 and not mended[70:].any()


def test_a_clear_answer_is_not_asked_for_again():
    clear = prediction_of_ridges(CLEAR)
    assert reconsidered(None, PICTURE, None, clear) is clear
