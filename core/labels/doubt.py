"""Where the model is least sure, which is where a label teaches it most."""

import cv2
import numpy as np
import shapely

from core.tracing.evidence import Evidence

UNSURE, SURE = 45, 190
BLOCK_PX = 256
MOST_PLACES = 5


def doubtful_places(evidence: Evidence, edge: shapely.Polygon) -> list[tuple[float, float, float]]:
    """The worst blocks' middles, each with its share of half-seen ink that is not just the flank of a sure line."""
    probability = evidence.prediction.probability
    is_doubtful = (probability > UNSURE) & (cv2.dilate(probability, np.ones((5, 5), np.uint8)) < SURE)
    rows, columns = (max(1, side // BLOCK_PX) for side in probability.shape)
    height, width = probability.shape[0] // rows, probability.shape[1] // columns
    shares = is_doubtful[: rows * height, : columns * width].reshape(rows, height, columns, width).mean(axis=(1, 3))
    middles = (np.indices(shares.shape)[::-1].reshape(2, -1).T + 0.5) * (width, height) / evidence.scale
    places = np.column_stack([middles, shares.ravel()])[shapely.contains_xy(edge, middles)]
    return [(x, y, share) for x, y, share in places[np.argsort(-places[:, 2])[:MOST_PLACES]].tolist() if share]
