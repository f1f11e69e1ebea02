import numpy as np
import pytest
import torch

from core.generated import as_scan
from core.tracing.segment import segment
from models.examples import example_from_sheet
from models.finetune import fit
from models.inference import Segmenter
from models.methods import Method
from models.prediction import SHIPPED_WEIGHTS
from models.synthetic.sheet import draw_sheet
from models.weights import network_from
from tests.shapes import picture_of, wave

PICTURE = picture_of([wave(y, 0, 700) for y in range(20, 500, 16)], 700, 500)
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA device.")


def segmenter(device="cpu", content=None):
    return Segmenter(network_from(content or SHIPPED_WEIGHTS.read_bytes()), torch.device(device))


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

    predict.network.register_forward_pre_hook(small_memory)
    assert disagreement(predict) < 0.02
    assert (predict.tiles_at_once, predict.tile_px) == (1, 640)


def test_tiles_in_batches_give_the_same_answer():
    predict = segmenter()
    predict.tiles_at_once, predict.tile_px = 4, 256
    assert disagreement(predict) < 0.02


@needs_gpu
def test_the_gpu_agrees_with_the_cpu():
    assert disagreement(segmenter("cuda")) < 0.03


@needs_gpu
def test_training_on_the_gpu_gives_a_model_for_the_cpu():
    losses, examples = [], [example_from_sheet(draw_sheet(0, (384, 384)))]
    content = fit(Method(), SHIPPED_WEIGHTS.read_bytes(), examples, 3, "cuda", lambda _, loss: losses.append(loss))
    assert np.isfinite(losses).all() and disagreement(segmenter(content=content)) < 0.3
