"""Lorebook files: from bytes to chips, and back."""
