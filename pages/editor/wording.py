"""What the editor calls things."""

from core.edits.edit import Edit

FAULT_NAMES = {
    "dangle": "Loose end",
    "intersection": "Lines meet",
    "contradiction": "Heights disagree",
    "spiral": "The line spirals",
    "two_heights": "Two heights on one line",
    "unlabelled": "No height yet",
    "seam": "No match on the next sheet",
    "misfit": "An earlier fix no longer fits",
}
ACTION_NAMES = {
    "join": "Join the ends",
    "untangle": "Untangle",
    "extend": "Run on to the edge",
    "delete": "Delete the line",
    "true_end": "It truly ends here",
    "cut": "Cut",
    "draw": "Draw a line",
    "redraw": "Redraw",
    "erase": "Erase inside a lasso",
    "kind": "Change the kind",
    "area": "Contours end in this area",
    "unmark": "Remove a mark",
    "height": "Height",
    "spot": "Spot height",
    "unjoin": "Take this join out",
    "passed": "Leave it as it is",
}


def title_of(edit: Edit) -> str:
    values = [f"{mark.value:g}" for mark in edit.marked if mark.value is not None]
    return " ".join(
        [ACTION_NAMES[edit.action], *([" to ".join(dict.fromkeys([values[0], values[-1]]))] if values else [])]
    )
