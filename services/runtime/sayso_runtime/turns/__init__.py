"""A turn, from its claim to its outcome."""
