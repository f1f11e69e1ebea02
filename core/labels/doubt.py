"""Where the model is least sure, which is where a label teaches it most."""

import cv2
import numpy as np
import shapely

from core.tracing.evidence import DOUBT_CELL_PX, Evidence

BLOCK_CELLS = 32
MOST_PLACES = 5


def doubtful_places(evidence: Evidence, edge: shapely.Polygon) -> list[tuple[float, float, float]]:
    """The middles of the blocks with most half-seen ink, each with its share of it."""
    cells = np.array(evidence.half_seen.shape[::-1])
    blocks = np.maximum(cells // BLOCK_CELLS, 1)
    shares = cv2.resize(evidence.half_seen, blocks.tolist(), interpolation=cv2.INTER_AREA)
    middles = (np.indices(shares.shape)[::-1].reshape(2, -1).T + 0.5) * cells / blocks * DOUBT_CELL_PX / evidence.scale
    places = np.column_stack([middles, shares.ravel()])[shapely.contains_xy(edge, middles)]
    return [(x, y, share) for x, y, share in places[np.argsort(-places[:, 2])[:MOST_PLACES]].tolist() if share]
