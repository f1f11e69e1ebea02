"""Reading other people's line layers."""
