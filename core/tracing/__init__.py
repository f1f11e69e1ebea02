"""From a scan to lines."""
