"""Proposing fixes, and applying those that are nearly certain."""
