"""Reading scans, and knowing where they and their maps lie."""
