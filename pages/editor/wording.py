"""What the editor calls things."""

FAULT_NAMES = {"dangle": "Loose end", "intersection": "Lines meet"}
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
}
