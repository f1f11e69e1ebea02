"""The operator's tools, by name."""

from collections.abc import Callable

from core.edits.change_kind import change_kind
from core.edits.cut import cut
from core.edits.delete import delete
from core.edits.draw import draw
from core.edits.edit import Edit
from core.edits.erase import erase
from core.edits.gesture import Gesture
from core.edits.heights import enter_height, enter_spot, number_slope
from core.edits.join import join
from core.edits.mark import mark_area, mark_end
from core.edits.redraw import redraw
from core.repair.site import Site

TOOLS: dict[str, Callable[[Site, Gesture], Edit]] = {
    "join": join,
    "draw": draw,
    "redraw": redraw,
    "cut": cut,
    "delete": delete,
    "kind": change_kind,
    "erase": erase,
    "true_end": mark_end,
    "area": mark_area,
    "height": enter_height,
    "spot": enter_spot,
    "slope": number_slope,
}
