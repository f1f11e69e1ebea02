"""The network alone, with no GIS library: `python -m benchmarks.network --device cuda`."""

import time

import numpy as np
import typer

from models.device import pick_device
from models.inference import Segmenter
from models.prediction import SHIPPED_WEIGHTS
from models.synthetic.sheet import draw_sheet
from models.weights import network_from


def time_network(device: str = "auto", tiles: int = 16, runs: int = 5) -> None:
    """From pictures in memory to predictions in memory. Sixteen tiles are about a sheet of 5,000 px."""
    predict = Segmenter(network_from(SHIPPED_WEIGHTS.read_bytes()), pick_device(device))
    pictures = [draw_sheet(0, (predict.tile_px, predict.tile_px)).image] * tiles
    seconds = []
    for _ in range(runs):
        started = time.perf_counter()
        for start in range(0, tiles, predict.tiles_at_once):
            predict(pictures[start : start + predict.tiles_at_once], None)
        seconds.append(time.perf_counter() - started)
    print(f"{predict.device}: first run {seconds[0]:.2f} s, median {np.median(seconds):.2f} s")


if __name__ == "__main__":
    typer.run(time_network)
