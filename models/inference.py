"""Running the network on one picture."""

from pathlib import Path

import torch

from models.arrays import Array
from models.device import fast_precision
from models.ink import Ink, network_input
from models.prediction import DIRECTION_UNIT, Prediction
from models.weights import load_network


class Segmenter:
    def __init__(self, weights: Path, device: torch.device) -> None:
        self.device = device
        self.network = load_network(weights, device).eval()

    @torch.inference_mode()
    def __call__(self, image: Array, ink: Ink | None) -> Prediction:
        """`image` is 8-bit RGB with sides that are multiples of STRIDE_PX."""
        features = torch.from_numpy(network_input(image, ink)).to(self.device)
        with fast_precision(self.device):
            outputs = self.network(features[None].permute(0, 3, 1, 2))
        probability = outputs.centreline[0, 0].sigmoid_().mul_(255).round_()
        details = torch.cat(
            [
                outputs.kind.max(dim=1, keepdim=True).indices,
                outputs.direction.clamp(-1, 1).add_(1).mul_(DIRECTION_UNIT).round_(),
                outputs.signs.sigmoid().mul_(255),
            ],
            dim=1,
        )
        return Prediction(probability.byte().cpu().numpy(), details[0].permute(1, 2, 0).byte().cpu().numpy())
