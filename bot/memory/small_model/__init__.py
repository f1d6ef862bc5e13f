"""Extracts facts and summaries by rule, since a small model would invent them."""
