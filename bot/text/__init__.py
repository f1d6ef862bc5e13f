"""Reading and shaping text."""
