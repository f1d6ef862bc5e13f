"""Finds facts with a small model, which is never trusted to write one."""
