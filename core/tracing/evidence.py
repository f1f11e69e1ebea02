"""The network's rasters for a whole sheet, asked in scan pixels."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import rasterio

from core.topology.graph import ContourGraph
from core.topology.polylines import Measured
from models.arrays import Array, unit, values_at
from models.doubt import SURE, is_half_seen
from models.prediction import (
    COSINE,
    DETAIL_CELL_PX,
    DETAIL_CHANNELS,
    DIRECTION_UNIT,
    KIND,
    NUMBER,
    SINE,
    STOP,
    TICK,
    Prediction,
)

DOUBT_CELL_PX = 8
DOUBT_SPREADS = (2.5, 16)


@dataclass
class Evidence:
    prediction: Prediction
    scale: float  # working pixels per scan pixel
    stroke_px: float
    is_from_network: bool = True

    def probability(self, points: Array) -> Array:
        return values_at(self.prediction.probability, points, 1 / self.scale) / np.float32(255)

    def kind(self, points: Array) -> Array:
        return self._details(points)[..., KIND]

    def in_number(self, points: Array) -> Array:
        return self._details(points)[..., NUMBER] / np.float32(255)

    def on_tick(self, points: Array) -> Array:
        return self._details(points)[..., TICK] / np.float32(255)

    def at_stop(self, points: Array) -> Array:
        """Whether the map gives a reason for contours to stop, such as a village, a cliff or the last of the dashes."""
        return self._details(points)[..., STOP] / np.float32(255)

    def flow(self, points: Array) -> Array:
        """Which way contours run, either way along. The vectors are short where it is unclear."""
        details = self._details(points)
        return FLOW_OF_BYTES[details[..., COSINE], details[..., SINE]]

    def doubt(self, points: Array) -> Array:
        """How weak the network is close to each point, and in the wider area: its half-seen ink over its sure ink."""
        return values_at(self._doubt_map, points, DOUBT_CELL_PX / self.scale)

    @cached_property
    def half_seen(self) -> Array:
        """For each cell, the share of its pixels that are."""
        return _shares(is_half_seen(self.prediction.probability))

    @cached_property
    def _doubt_map(self) -> Array:
        inks = cv2.merge([self.half_seen, _shares(self.prediction.probability >= SURE)])
        spread = [cv2.GaussianBlur(inks, (0, 0), cells) for cells in DOUBT_SPREADS]
        return np.dstack([each[..., 0] / (each[..., 1] + 1e-3) for each in spread])

    def _details(self, points: Array) -> Array:
        return values_at(self.prediction.details, points, DETAIL_CELL_PX / self.scale)


def _shares(flags: Array) -> Array:
    size = [max(1, side // DOUBT_CELL_PX) for side in flags.shape[::-1]]
    return cv2.resize(flags.view(np.uint8) * np.uint8(255), size, interpolation=cv2.INTER_AREA) / np.float32(255)


def load_prediction(folder: Path) -> Prediction:
    with rasterio.open(folder / "probability.tif") as first, rasterio.open(folder / "details.tif") as second:
        return Prediction(first.read(1), np.moveaxis(second.read(), 0, 2))


def _flow_table() -> Array:
    cosine, sine = np.indices((2 * DIRECTION_UNIT + 1,) * 2) / DIRECTION_UNIT - 1
    angle, clarity = np.arctan2(sine, cosine) / 2, np.minimum(np.hypot(cosine, sine), 1)
    return np.dstack([np.cos(angle) * clarity, np.sin(angle) * clarity]).astype(np.float32)


FLOW_OF_BYTES = _flow_table()


def evidence_of_lines(graph: ContourGraph, shape_px: tuple[int, int], stroke_px: float) -> Evidence:
    """Evidence for lines that no network drew: only the flow, spread from the lines themselves."""
    scale = min(1, 0.7 / stroke_px)
    rows, columns = (int(side * scale / DETAIL_CELL_PX) + 1 for side in shape_px)
    points, owners = Measured([stretch.points for stretch in graph.stretches.values()]).every(stroke_px)
    is_step = owners[1:] == owners[:-1]
    points, (x, y) = points[1:][is_step], unit(np.diff(points, axis=0)[is_step]).T
    cells = np.clip((points * scale / DETAIL_CELL_PX).astype(int), 0, (columns - 1, rows - 1))
    sums = np.zeros((rows, columns, 3), np.float32)
    sums[cells[:, 1], cells[:, 0]] = np.column_stack([x * x - y * y, 2 * x * y, np.ones(len(x))])
    spread = cv2.GaussianBlur(sums, (0, 0), 1.2) + 0.2 * cv2.GaussianBlur(sums, (0, 0), 4)
    details = np.zeros((rows, columns, DETAIL_CHANNELS), np.uint8)
    details[..., [COSINE, SINE]] = ((spread[..., :2] / (spread[..., 2:] + 1e-4) + 1) * DIRECTION_UNIT).round()
    return Evidence(Prediction(np.zeros((1, 1), np.uint8), details), scale, stroke_px, is_from_network=False)
