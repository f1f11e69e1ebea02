"""The workspace: one SQLite database and each sheet's rasters."""
