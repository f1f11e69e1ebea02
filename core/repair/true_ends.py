"""Ends where the contour really stops."""

import numpy as np

from core.repair.bridges import Bridges
from core.repair.site import Site
from models.arrays import Array


def true_end_features(bridges: Bridges, bridge_confidences: Array) -> Array:
    best = np.zeros(len(bridges.ends.nodes))
    np.maximum.at(best, bridges.pairs, bridge_confidences[:, None])
    return np.column_stack([bridges.ends.features, best, np.log(best + 1e-4)])


def true_end_confidences(site: Site, bridges: Bridges, bridge_confidences: Array) -> Array:
    return site.judges["true_end"].confidence(true_end_features(bridges, bridge_confidences))
