"""Contours never meet."""

import numpy as np

from core.topology.graph import ContourGraph
from core.topology.parts import Node


def is_intersection(graph: ContourGraph, node: Node) -> bool:
    """Three ends meet here, or a line doubles back over itself or over a copy."""
    ids = graph.ids_at(node)
    if len(ids) != 2 or ids[0] == ids[1]:
        return len(ids) > 2
    first, second = (graph.stretches[stretch_id] for stretch_id in ids)
    is_parallel = first.other_node(node) == second.other_node(node)
    return is_parallel and np.array_equal(first.points_from(node), second.points_from(node))
