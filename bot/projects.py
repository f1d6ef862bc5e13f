"""Projects and their chats, shared by the terminal and the web interface."""

from datetime import datetime
from uuid import uuid4

from bot.errors import InputError
from bot.events import Place, Platform, Post, SpaceKey, Speaker, Visibility
from bot.text.cleaning import one_line

DEFAULT_PROJECT = "default"
DEFAULT_CHAT = "main"
NAME_LIMIT = 100


def project_place(project: str = DEFAULT_PROJECT, chat: str = DEFAULT_CHAT) -> Place:
    """Return a chat's place. Names are case-insensitive."""
    project, chat = _checked("project", project), _checked("chat", chat)
    return Place(
        SpaceKey(Platform.LOCAL, project.casefold()),
        chat.casefold(),
        Visibility.PUBLIC,
        channel_name=chat,
        space_name=project,
    )


def local_speaker(name: str | None = None) -> Speaker:
    """Return the terminal user or web owner. Without a name, they are the same person."""
    name = "User" if name is None else _checked("user", name)
    return Speaker(name.casefold(), name, admin=True)


def local_post(speaker: Speaker, text: str, now: datetime) -> Post:
    return Post(uuid4().hex, speaker, text, now)


def _checked(what: str, name: str) -> str:
    name = one_line(name)
    if not 0 < len(name) <= NAME_LIMIT:
        raise InputError(f"A {what} needs a name of 1 to {NAME_LIMIT} characters.")
    return name
