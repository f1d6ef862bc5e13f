"""Chat commands, each declared once."""
