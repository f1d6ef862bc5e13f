"""Chips (lore on demand): storage, keyword matching and activation."""
