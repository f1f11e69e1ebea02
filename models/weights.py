"""Model files. They are safetensors, so loading one runs no code from it."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from models.network import ContourNet


class NotAModel(Exception):
    pass


def load_network(path: Path, device: torch.device) -> ContourNet:
    network = ContourNet()
    try:
        network.load_state_dict(load_file(path))
    except (SafetensorError, RuntimeError) as error:
        raise NotAModel(path) from error
    return place(network, device)


def place(network: ContourNet, device: torch.device) -> ContourNet:
    return network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def save_network(network: torch.nn.Module, path: Path) -> None:
    save_file({name: value.cpu().half().contiguous() for name, value in network.state_dict().items()}, path)
