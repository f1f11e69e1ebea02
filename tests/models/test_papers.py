import numpy as np
import pytest
import torch

from models.examples import example_from_lines
from models.inference import Segmenter
from models.methods import Method
from models.papers.losses import balanced_cross_entropy, barriers, dice_loss
from models.papers.training import PaperLearner
from models.papers.unets import PaperUNet
from models.weights import NotAModel, network_bytes, network_from
from tests.shapes import picture_of, wave

CPU = torch.device("cpu")


def size_of(**options):
    return sum(parameter.numel() for parameter in PaperUNet(Method(**options)).parameters())


def test_the_contour_papers_network_has_its_size():
    assert round(size_of(name="contour-paper") / 1e6, 1) == 17.3


def test_each_switch_and_depth_changes_the_attention_network():
    variants = [{}, {"gates": False}, {"aspp": False}, {"depth": 6}, {"depth": 4}]
    sizes = [size_of(name="attention-paper", **variant) for variant in variants]
    assert len(set(sizes)) == len(variants) and sizes[0] == max(sizes)


def test_the_barrier_runs_along_the_line_and_across_its_gap():
    mask = np.zeros((21, 30))
    mask[10] = 1
    prediction = np.tile(np.exp(-((np.arange(21.0) - 10) ** 2) / 20)[:, None], 30)
    prediction[:, 12:16] *= 0.3
    found = barriers(prediction, mask)
    assert found[10, :10].all() and found[:, 12:16].any(axis=0).all() and not found[:6].any()


def test_losses_are_balanced_and_ignore_what_is_not_trusted():
    mask, trust = torch.tensor([1.0, 0, 0, 0, 1]), torch.tensor([1.0, 1, 1, 1, 0])
    losses = balanced_cross_entropy(torch.zeros(5), mask, trust)
    assert losses[0] == pytest.approx(losses[1:4].sum()) and losses[4] == 0
    assert dice_loss(torch.tensor([30.0, -30, -30, -30, -30]), mask, trust) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("method", [Method("contour-paper", 2, alpha=10), Method("attention-paper", 4, depth=4)])
def test_a_papers_method_learns_and_its_file_loads(method, monkeypatch):
    monkeypatch.setattr(Method, "chip_px", 52)
    torch.manual_seed(0)
    lines = [wave(y, 0, 52) for y in (10, 25, 40)]
    example = example_from_lines(picture_of(lines, 52, 52), lines, np.full((52, 52), 255, np.uint8), line_px=3)
    learner = PaperLearner(method, [example] * 4, CPU)
    learner.optimizer.param_groups[0]["lr"] = 0.02
    assert np.isfinite([learner.learn(step / 60) for step in range(60)]).all()

    (prediction,) = Segmenter(network_from(network_bytes(learner.result())), CPU)([example.image[:48, :48]], None)
    is_line = example.centreline[:48, :48] > 127
    assert prediction.probability[is_line].mean() > prediction.probability[~is_line].mean() + 50


def test_a_pickle_is_never_loaded(tmp_path):
    torch.save({"weight": torch.zeros(1)}, tmp_path / "a.pt")
    with pytest.raises(NotAModel):
        network_from((tmp_path / "a.pt").read_bytes())
