"""Benchmarks recall and fits its weights."""
