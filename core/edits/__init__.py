"""Changes to a contour graph: one file per verb."""
