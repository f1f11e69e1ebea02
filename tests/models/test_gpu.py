"""These need no GIS libraries: `pytest --noconftest tests/models/test_gpu.py` runs them on a bare GPU machine."""

import numpy as np
import pytest
import torch

from models.examples import example_from_sheet
from models.finetune import fit
from models.inference import Segmenter
from models.methods import Method
from models.prediction import SHIPPED_WEIGHTS
from models.synthetic.sheet import draw_sheet
from models.weights import network_from

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA device.")


def examples(side_px=384):
    return [example_from_sheet(draw_sheet(seed, (side_px, side_px))) for seed in range(4)]


def masks(content, device):
    predict = Segmenter(network_from(content), torch.device(device))
    return np.stack([each.probability > 127 for each in predict([each.image for each in examples()], None)])


def disagreement(content, device):
    usual = masks(SHIPPED_WEIGHTS.read_bytes(), "cpu")
    return (masks(content, device) != usual).sum() / usual.sum()


def test_the_gpu_agrees_with_the_cpu():
    assert disagreement(SHIPPED_WEIGHTS.read_bytes(), "cuda") < 0.03


def test_training_on_the_gpu_gives_a_model_for_the_cpu():
    losses = []
    content = fit(Method(), SHIPPED_WEIGHTS.read_bytes(), examples(), 3, "cuda", lambda _, loss: losses.append(loss))
    assert np.isfinite(losses).all() and 0 < disagreement(content, "cpu") < 0.3


@pytest.mark.parametrize("name", ["contour-paper", "attention-paper"])
def test_the_papers_networks_train_and_run_on_the_gpu(name):
    losses, method = [], Method(name, width=8)
    content = fit(method, None, examples(method.chip_px), 2, "cuda", lambda _, loss: losses.append(loss))
    assert np.isfinite(losses).all() and masks(content, "cuda").shape == (4, 384, 384)
