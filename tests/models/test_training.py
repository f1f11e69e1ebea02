from dataclasses import replace

import numpy as np
import pytest
import torch

from models.batches import make_batch
from models.examples import example_from_lines
from models.ink import network_input
from models.muon import Muon
from models.pool import SyntheticPool
from models.pretrain import pretrain
from models.synthetic.chance import Dice
from models.synthetic.sheet import Materials
from models.weights import network_from
from tests.shapes import picture_of

CPU = torch.device("cpu")
SLANT = np.array([[0.0, 16], [64, 48]])


def slanted_example():
    example = example_from_lines(picture_of([SLANT], 64, 64), [SLANT], np.full((64, 64), 255, np.uint8))
    # For a slope of one in two, twice the angle has a cosine of 0.6 and a sine of 0.8.
    example.direction[:] = (60, 80)
    return replace(example, ink=None)


def test_training_sees_the_same_features_as_inference():
    example = slanted_example()
    features = make_batch(Dice(0), [example], CPU, 64, is_varied=False).features[0].permute(1, 2, 0)
    assert features.numpy() == pytest.approx(network_input(example.image, None), abs=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_the_picture_and_the_direction_turn_with_the_line(seed):
    batch = make_batch(Dice(seed), [slanted_example()], CPU, 48)
    on_line = batch.centreline[0, 0] > 200
    (yy, xy), (_, xx) = np.cov(np.nonzero(on_line.numpy()))
    assert batch.direction[0, :, 0, 0].numpy() / 100 == pytest.approx(np.array([xx - yy, 2 * xy]) / (xx + yy), abs=0.05)
    assert batch.features[0, 0][on_line].min() > batch.features[0, 0].median()


def test_kernels_of_one_shape_step_together_as_they_would_alone():
    torch.manual_seed(0)
    gradients = torch.randn(2, 4, 3, 3, 3) * torch.tensor([1, 100]).view(2, 1, 1, 1, 1)
    together, alone = ([torch.zeros(4, 3, 3, 3) for _ in gradients] for _ in range(2))
    for kernel, gradient in zip(together + alone, [*gradients, *gradients], strict=True):
        kernel.grad = gradient
    for kernels in (together, alone[:1], alone[1:]):
        optimizer = Muon(kernels, weight_decay=0)
        optimizer.param_groups[0]["lr"] = 1
        optimizer.step()
    assert torch.allclose(torch.stack(together), torch.stack(alone), atol=1e-4)
    assert all((kernel * kernel.grad).sum() < 0 for kernel in together)


def test_a_full_pool_forgets_its_oldest_sheets():
    pool = SyntheticPool(Dice(0), Materials(), CPU, uses_per_sheet=1, capacity=2)
    first, second = ({chip.numpy().tobytes() for chip in pool.take(2).image} for _ in range(2))
    assert pool.drawn == 4 and first.isdisjoint(second)


def test_workers_draw_the_same_sheets_as_the_process_itself():
    alone, helped = (SyntheticPool(Dice(0), Materials(), CPU, 1, capacity=2, workers=count) for count in (0, 2))
    assert torch.equal(alone.take(2).image, helped.take(2).image)


def test_pretraining_resumes_from_its_checkpoint(tmp_path):
    out = tmp_path / "weights.safetensors"
    pretrain(out, minutes=1e-6, batch_size=1, device="cpu")
    steps, _, states = torch.load(out.with_suffix(".checkpoint"))
    torch.save((steps, 0.5, states), out.with_suffix(".checkpoint"))
    before = network_from(out.read_bytes()).second.head.bias
    pretrain(out, minutes=1e-6, batch_size=1, device="cpu")
    assert (steps, torch.load(out.with_suffix(".checkpoint"))[0]) == (1, 2)
    assert 0 < (network_from(out.read_bytes()).second.head.bias - before).abs().max() < 1e-3
