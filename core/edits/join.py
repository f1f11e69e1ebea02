"""Join two loose ends."""

import numpy as np

from core.edits.edit import Edit
from core.edits.gesture import Gesture
from core.edits.picking import pick_end
from core.problems import Refused
from core.repair.ends import describe_ends
from core.repair.paths import bridge_paths
from core.repair.site import Site
from core.topology.parts import Stretch


def join(site: Site, gesture: Gesture) -> Edit:
    """With a curve, unless that would cross a line and a straight join would not."""
    nodes = [pick_end(site.graph, point, gesture.reach_px) for point in gesture.points[[0, -1]]]
    if nodes[0] == nodes[1]:
        raise Refused("Pick two different ends.")
    ends = describe_ends(site, nodes)
    (curve,) = bridge_paths(site, ends, np.array([[0, 1]]))[0]
    is_straight_better = site.is_blocked([curve, ends.points]).tolist() == [True, False]
    return Edit("join", drawn=(Stretch(ends.points if is_straight_better else curve, origin="operator"),))
