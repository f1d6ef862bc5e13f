"""Reads the export files of other programs, and of Wellkept itself."""
