"""API spaces: the memory that other people's bots keep here."""
