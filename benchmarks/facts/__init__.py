"""How well facts are extracted from labelled chats."""
