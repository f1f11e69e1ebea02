"""Model files. They are safetensors, so loading one runs no code from it."""

import json
from dataclasses import asdict

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from models.device import keep_freed_memory
from models.methods import Method
from models.network import ContourNet
from models.papers.unets import PaperUNet

# A paper's network is described by its method, as JSON in a tensor of this name.
METHOD_KEY = "method"
# An 8-bit kernel comes with the size of one step for each of its outputs, under its own name with this ending.
STEPS_SUFFIX = ".steps"


class NotAModel(Exception):
    pass


def network_from(content: bytes) -> ContourNet | PaperUNet:
    try:
        tensors = load(content)
        method = Method(**json.loads(tensors.pop(METHOD_KEY).numpy().tobytes())) if METHOD_KEY in tensors else None
        # A false description cannot exhaust the memory on the meta device, which is too slow to start for every model.
        with torch.device("meta" if method else "cpu"):
            network = PaperUNet(method) if method else ContourNet()
        network.load_state_dict(_widened(tensors), assign=True)
    except (SafetensorError, RuntimeError, ValueError, TypeError, LookupError) as error:
        raise NotAModel from error
    return network


def network_bytes(network: torch.nn.Module) -> bytes:
    """Kernels are stored at half precision. Running variances could overflow it."""
    state = network.state_dict()
    tensors = {name: (value.half() if value.ndim == 4 else value).cpu().contiguous() for name, value in state.items()}
    if isinstance(network, PaperUNet):
        tensors[METHOD_KEY] = torch.tensor(list(json.dumps(asdict(network.method)).encode()), dtype=torch.uint8)
    return save(tensors)


def compact_bytes(network: torch.nn.Module) -> bytes:
    """Half the size, with kernels in 8 bits. That is too coarse for the small changes of fine-tuning."""
    tensors = {name: value.cpu().contiguous() for name, value in network.state_dict().items()}
    for name, kernel in [(name, value) for name, value in tensors.items() if value.ndim == 4]:
        steps = kernel.abs().amax(dim=(1, 2, 3), keepdim=True).clamp(min=1e-9) / 127
        tensors |= {name: (kernel / steps).round().to(torch.int8), name + STEPS_SUFFIX: steps}
    return save(tensors)


def place[Network: torch.nn.Module](network: Network, device: torch.device) -> Network:
    keep_freed_memory()
    return network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def _widened(stored: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    tensors = {name: tensor.float() if tensor.is_floating_point() else tensor for name, tensor in stored.items()}
    for name in [name for name, tensor in stored.items() if tensor.dtype == torch.int8]:
        tensors[name] = tensors[name] * tensors.pop(name + STEPS_SUFFIX)
    return tensors
