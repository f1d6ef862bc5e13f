"""SQLite: one file, plain or encrypted."""
