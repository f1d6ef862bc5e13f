"""Validated settings, one module a section."""
