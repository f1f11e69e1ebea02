"""Running a network on pictures."""

from collections.abc import Sequence

import numpy as np
import torch

from models.arrays import Array
from models.device import fast_precision
from models.doubt import doubtful_windows
from models.ink import Ink, network_input
from models.network import ContourNet, Outputs
from models.papers.unets import PaperUNet
from models.prediction import DETAIL_CELL_PX, DIRECTION_UNIT, Prediction, prediction_of_ridges
from models.spans import paste
from models.weights import place

TILE_PX, PAPER_TILE_PX, SMALLEST_TILE_PX = 1280, 640, 160
MOST_TILES_AT_ONCE = 16
# Generous guesses of the memory that a forward pass needs.
BYTES_PER_PX, PAPER_BYTES_PER_PX = 300, 4000


class Segmenter:
    def __init__(self, network: ContourNet | PaperUNet, device: torch.device) -> None:
        self.network, self.device = place(network, device).eval(), device
        is_ours = isinstance(network, ContourNet)
        self.tile_px, self.tiles_at_once = TILE_PX if is_ours else PAPER_TILE_PX, 1
        if device.type == "cuda":
            room_px = torch.cuda.mem_get_info(device)[0] / 2 / (BYTES_PER_PX if is_ours else PAPER_BYTES_PER_PX)
            self.tiles_at_once = MOST_TILES_AT_ONCE
            while self.tiles_at_once * self.tile_px**2 > room_px and self.shrink():
                continue

    def shrink(self) -> bool:
        if self.tiles_at_once > 1:
            self.tiles_at_once //= 2
        elif self.tile_px > SMALLEST_TILE_PX:
            self.tile_px //= 2
        else:
            return False
        return True

    @torch.inference_mode()
    def __call__(self, images: Sequence[Array], ink: Ink | None, is_draft: bool = False) -> list[Prediction]:
        inputs = [network_input(image, ink) for image in images]
        try:
            features = torch.from_numpy(np.stack(inputs) if len(inputs) > 1 else inputs[0][None]).to(self.device)
            pictures = features.permute(0, 3, 1, 2)
            with fast_precision(self.device):
                if isinstance(self.network, ContourNet):
                    return _in_stages(self.network, pictures, is_draft)
                return list(map(prediction_of_ridges, _as_bytes(self.network(pictures))))
        except torch.OutOfMemoryError as error:
            raise MemoryError from error


def _in_stages(network: ContourNet, pictures: torch.Tensor, is_draft: bool) -> list[Prediction]:
    drafts, features = network.first(pictures)
    predictions = _predictions(drafts)
    if is_draft:
        return predictions
    for prediction, picture, earlier in zip(predictions, pictures.split(1), features.split(1), strict=True):
        for y, x in doubtful_windows(prediction):
            window, cells = picture[..., y.seen(1), x.seen(1)], (y.seen(DETAIL_CELL_PX), x.seen(DETAIL_CELL_PX))
            (answer,) = _predictions(network.second(window, earlier[..., *cells])[0])
            paste(prediction, answer, y, x)
    return predictions


def _predictions(outputs: Outputs) -> list[Prediction]:
    return list(map(Prediction, _as_bytes(outputs.centreline), _details(outputs)))


def _as_bytes(logits: torch.Tensor) -> Array:
    return logits[:, 0].sigmoid_().mul_(255).round_().byte().cpu().numpy()


def _details(outputs: Outputs) -> Array:
    kind = outputs.kind.max(dim=1, keepdim=True).indices
    direction = outputs.direction.clamp(-1, 1).add_(1).mul_(DIRECTION_UNIT).round_()
    return (
        torch.cat([kind, direction, outputs.signs.sigmoid().mul_(255)], dim=1).permute(0, 2, 3, 1).byte().cpu().numpy()
    )
