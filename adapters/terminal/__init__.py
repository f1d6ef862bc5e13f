"""A chat in the terminal, or through a pipe."""
