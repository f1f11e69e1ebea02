"""Reading the numbers printed on contours."""
