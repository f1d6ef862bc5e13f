"""The `/chips` commands."""
