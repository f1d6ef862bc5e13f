"""Edits a note's text."""

from dataclasses import replace
from datetime import datetime

from bot.errors import InputError
from bot.memory.deletion import Deletion
from bot.memory.notes import NOTE_LIMIT
from bot.records import Memory
from bot.text.cleaning import storable
from bot.text.secrets import masked


def note_text(text: str) -> str:
    """Validate and clean a note's text."""
    text = storable(text)
    if not 0 < len(text) <= NOTE_LIMIT:
        raise InputError(f"A note needs 1 to {NOTE_LIMIT:,} characters of text.")
    return masked(text)


async def rewrite(deletion: Deletion, old: Memory, text: str, now: datetime) -> Memory:
    """Change a note's text, and return the note. Its label is left to the caller."""
    deletion.cascade.rewrite(old, text, frozenset())
    return replace(old, text=text)
