import pytest
import torch
from safetensors.torch import load, save

from models.network import ContourNet
from models.weights import STEPS_SUFFIX, NotAModel, compact_bytes, network_from


def test_a_compact_file_keeps_each_weight_to_half_a_step():
    network = ContourNet()
    with torch.no_grad():
        network.first.head.weight[0] = 0
    for ours, read in zip(network.parameters(), network_from(compact_bytes(network)).parameters(), strict=True):
        assert (ours - read).abs().max() <= (ours.abs().max() / 253 if ours.ndim == 4 else 0)


def test_a_compact_file_without_its_steps_is_refused():
    tensors = load(compact_bytes(ContourNet()))
    del tensors["first.head.weight" + STEPS_SUFFIX]
    with pytest.raises(NotAModel):
        network_from(save(tensors))
