import torch

from core.generated import as_scan
from core.tracing.segment import segment
from models.inference import Segmenter
from models.prediction import SHIPPED_WEIGHTS
from models.weights import network_from
from tests.shapes import picture_of, wave

PICTURE = picture_of([wave(y, 0, 700) for y in range(20, 500, 16)], 700, 500)


def segmenter():
    return Segmenter(network_from(SHIPPED_WEIGHTS.read_bytes()), torch.device("cpu"))


def disagreement(predict):
    with as_scan(PICTURE) as scan:
        ours, usual = (segment(scan, each, 1, None).probability > 127 for each in (predict, segmenter()))
    return (ours != usual).sum() / usual.sum()


def test_running_out_of_memory_shrinks_batches_then_tiles():
    predict = segmenter()
    predict.tiles_at_once = 4

    def small_memory(_, inputs):
        if inputs[0][:, 0].numel() > 220_000:
            raise torch.OutOfMemoryError

    predict.network.first.register_forward_pre_hook(small_memory)
    assert disagreement(predict) < 0.02
    assert (predict.tiles_at_once, predict.tile_px) == (1, 640)


def test_tiles_in_batches_give_the_same_answer():
    predict = segmenter()
    predict.tiles_at_once, predict.tile_px = 4, 256
    assert disagreement(predict) < 0.02
