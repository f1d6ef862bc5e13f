"""Edits a note. Stored text is immutable, so a new note replaces the old one."""

from dataclasses import replace
from datetime import datetime

from bot.errors import InputError
from bot.memory.forgetting import Deletion
from bot.memory.notes import NOTE_LIMIT
from bot.records import Memory
from bot.store import memories, provenance
from bot.text.cleaning import storable
from bot.text.secrets import masked


def note_text(text: str) -> str:
    """Validate and clean a note's text."""
    text = storable(text)
    if not 0 < len(text) <= NOTE_LIMIT:
        raise InputError(f"A note needs 1 to {NOTE_LIMIT:,} characters of text.")
    return masked(text)


async def rewrite(deletion: Deletion, old: Memory, text: str, now: datetime) -> Memory:
    """Return the replacement note, unlabelled and with the same sources."""
    new = await memories.add(deletion.session, replace(old, text=text))
    sources = await provenance.sources_of(deletion.session, [old.id])
    await provenance.cite(deletion.session, new.ref, sources, now)
    deletion.cascade.strike(old, frozenset())
    return new
