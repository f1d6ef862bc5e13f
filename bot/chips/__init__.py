"""Lore on demand: matching, activation and lorebook files."""
