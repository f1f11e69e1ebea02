"""Training labels made from operators' fixes."""
