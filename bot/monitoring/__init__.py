"""Health checks, metrics and usage reports."""
