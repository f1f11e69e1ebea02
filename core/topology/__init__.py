"""The contour graph, its errors and its scores."""
