"""Search over past messages."""
