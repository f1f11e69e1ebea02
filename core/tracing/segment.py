"""The network run over a whole scan, in overlapping tiles."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, product
from math import ceil

import cv2
import numpy as np

from core.problems import BadFile
from core.progress import Progress, unreported
from core.scans.reader import Scan
from core.tracing.open_ground import with_open_ground
from models.arrays import Array
from models.ink import Ink
from models.prediction import DETAIL_CELL_PX, DETAIL_CHANNELS, STRIDE_PX, Prediction, Predictor
from models.spans import Span, paste

# What lies further off than this barely changes the network's answer, so tiles show no seams.
OVERLAP_PX = 64


def exact_scale(wanted: float) -> float:
    """The nearest scale at which every tile starts on a whole pixel of the scan."""
    return STRIDE_PX / round(STRIDE_PX / wanted)


def read_scaled(scan: Scan, scale: float, left: int, top: int, width: int, height: int) -> Array:
    """A window given in working pixels."""
    image = scan.read(*(round(side / scale) for side in (left, top, width, height)))
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def working_shape(scan: Scan, scale: float) -> tuple[int, int]:
    return _whole_strides(scan.height * scale), _whole_strides(scan.width * scale)


def segment(
    scan: Scan,
    predict: Predictor,
    scale: float,
    ink: Ink | None,
    progress: Progress = unreported,
    open_scale: float | None = None,
) -> Prediction:
    """Open ground is seen at `open_scale`, if there is one."""
    while True:
        try:
            return _in_tiles(scan, predict, scale, ink, progress, open_scale)
        except MemoryError as error:
            if not predict.shrink():
                raise BadFile(scan.path, "needs more memory than is free") from error


def _in_tiles(
    scan: Scan, predict: Predictor, scale: float, ink: Ink | None, progress: Progress, open_scale: float | None
) -> Prediction:
    height, width = working_shape(scan, scale)
    cells = (height // DETAIL_CELL_PX, width // DETAIL_CELL_PX, DETAIL_CHANNELS)
    whole = Prediction(np.empty((height, width), np.uint8), np.empty(cells, np.uint8))
    tiles = list(product(_spans(height, predict.tile_px), _spans(width, predict.tile_px)))
    batches = [tiles[start : start + predict.tiles_at_once] for start in range(0, len(tiles), predict.tiles_at_once)]

    def read(batch: list[tuple[Span, Span]]) -> list[Array]:
        return [read_scaled(scan, scale, x.start, y.start, x.size, y.size) for y, x in batch]

    # The next tiles are read while the network works on these.
    with ThreadPoolExecutor(1) as reader:
        reading = reader.submit(read, batches[0])
        for done, (batch, following) in enumerate(zip(batches, [*batches[1:], []], strict=True)):
            progress(done / len(batches), "Finding contours")
            images, reading = reading.result(), reader.submit(read, following)
            for (y, x), image, prediction in zip(batch, images, predict(images, ink), strict=True):
                if open_scale:
                    prediction = with_open_ground(predict, image, ink, prediction, open_scale / scale)
                paste(whole, prediction, y, x)
    return whole


def _spans(side_px: int, tile_px: int) -> list[Span]:
    """All of one size, so that they can share a batch."""
    count = ceil(side_px / tile_px)
    size = _whole_strides((side_px + 2 * OVERLAP_PX * (count - 1)) / count)
    starts = [min(index * (size - 2 * OVERLAP_PX), side_px - size) for index in range(count)]
    cuts = [0, *(start + OVERLAP_PX for start in starts[1:]), side_px]
    return [Span(start, size, *kept) for start, kept in zip(starts, pairwise(cuts), strict=True)]


def _whole_strides(side_px: float) -> int:
    return ceil(side_px / STRIDE_PX) * STRIDE_PX
