"""The in-memory search index, with one segment for each audience."""
