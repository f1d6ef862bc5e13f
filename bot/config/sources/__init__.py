"""Reads settings, and traces each error to its source."""
