"""Contours end only where the map or the ground gives them a reason."""

from core.topology.graph import ContourGraph
from core.topology.parts import Mark, Node


def is_dangle(graph: ContourGraph, node: Node, has_truth: bool) -> bool:
    """A free end that no mark excuses. Where there is truth, it overrules the automatic marks."""
    if graph.degree(node) != 1:
        return False
    end = graph.position(node)
    is_guessed_true = not has_truth and Mark.true_end(end, is_automatic=True) in graph.marks
    return not is_guessed_true and Mark.true_end(end) not in graph.marks
