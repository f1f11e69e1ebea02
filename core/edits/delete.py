"""Delete a line, or a branch as far as its junction."""

from core.edits.edit import Edit
from core.edits.gesture import Gesture
from core.edits.picking import pick_line
from core.repair.site import Site
from core.topology.graph import ContourGraph
from core.topology.parts import Node


def delete(site: Site, gesture: Gesture) -> Edit:
    return Edit("delete", erased=tuple(pick_line(site.graph, gesture.points[0], gesture.reach_px).line.stretches))


def delete_at_fault(graph: ContourGraph, fault: Node) -> Edit:
    """The line that dangles, or a junction's shortest branch."""
    shortest = min(graph.lines(graph.ids_at(fault)), key=lambda line: line.length_px)
    return Edit("delete", erased=tuple(shortest.stretches))
