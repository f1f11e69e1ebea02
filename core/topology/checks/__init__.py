"""One file per type of error. Each says whether a node is at fault."""
