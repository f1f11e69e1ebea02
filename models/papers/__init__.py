"""The networks and training recipes of the two papers that Contour Desk builds on."""
