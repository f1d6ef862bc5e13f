"""Trials of hosting: crashes, outages, load, several processes and a large database."""
