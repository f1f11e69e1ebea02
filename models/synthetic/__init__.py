"""A seeded generator of scanned maps with exact truth. It does not import torch."""
