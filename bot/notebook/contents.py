"""The contents of a notebook, independent of its file layout."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from bot.records import Keyword


@dataclass(frozen=True, slots=True)
class NoteFile:
    """One note. A file that somebody added by hand has only its chat, its path and its text."""

    chat: str
    path: str
    """Inside the project's folder, with forward slashes."""
    text: str = field(default="", repr=False)
    title: str = field(default="", repr=False)
    keywords: Sequence[Keyword] = ()
    written_at: datetime | None = None
    id: int = 0
    user: str = ""
    """The named terminal user who saved it, or "" for the owner."""
    for_everyone: bool = False


@dataclass(frozen=True, slots=True)
class Notebook:
    """A project's chats and notes."""

    project: str
    chats: dict[str, str]
    """Each chat's name, by its folder."""
    entries: Sequence[NoteFile]
    skipped: Sequence[str] = ()
    """A sentence for each file that could not be read."""
    guessed_encodings: Sequence[str] = ()
