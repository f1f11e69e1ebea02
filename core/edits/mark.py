"""Mark where contours truly end. Marking the same place again takes the mark off."""

import shapely

from core.edits.edit import Edit
from core.edits.gesture import Gesture
from core.edits.picking import pick_end
from core.problems import Refused
from core.repair.site import Site
from core.topology.graph import ContourGraph
from core.topology.parts import Mark, Node


def mark_end(site: Site, gesture: Gesture) -> Edit:
    node = pick_end(site.graph, gesture.points[0], gesture.reach_px)
    mark = Mark.true_end(site.graph.position(node))
    return Edit("unmark", unmarked=(mark,)) if mark in site.graph.marks else mark_fault(site.graph, node)


def mark_fault(graph: ContourGraph, fault: Node) -> Edit:
    if graph.degree(fault) != 1:
        raise Refused("Only a loose end can be a true end. Untangle these lines, or delete a branch.")
    return Edit("true_end", marked=(Mark.true_end(graph.position(fault)),))


def mark_area(site: Site, gesture: Gesture) -> Edit:
    """A lasso marks an area; a single click inside one removes it."""
    if len(gesture.points) > 1:
        return Edit("area", marked=(Mark("area", tuple(gesture.lasso().exterior.coords)),))
    spot = shapely.points(gesture.points[0])
    areas = tuple(mark for mark in site.graph.marks if mark.type == "area" and mark.shape.covers(spot))
    if not areas:
        raise Refused("Drag round the area where the contours end.")
    return Edit("unmark", unmarked=areas)
