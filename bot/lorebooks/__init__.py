"""Imports and exports lorebook files as chips."""
