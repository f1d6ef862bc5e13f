"""Lore on demand: keeping chips, matching their keywords, and which are active."""
