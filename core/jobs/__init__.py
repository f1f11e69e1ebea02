"""Long work, and the process that runs it."""
