"""Everything that a person or a program can do. Front ends only parse and render."""
