"""Bringing scans into the workspace, and changing how they are held there."""
