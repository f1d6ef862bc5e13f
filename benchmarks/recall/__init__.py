"""Benchmarks of recall, and the fitting of its weights."""
