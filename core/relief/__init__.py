"""Heights: the printed numbers, their spread over a sheet, seams between sheets, and the terrain."""
