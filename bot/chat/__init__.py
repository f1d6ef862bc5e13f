"""The pipeline from a message to its reply."""
