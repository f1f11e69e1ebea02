"""An open sheet: its queue, its history and what operators do to it."""
