"""Imports export files, which `adapters/exports` has turned into plain values."""
