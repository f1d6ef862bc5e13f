"""Stores messages that were read from a platform, under the rules that live messages follow."""

from collections.abc import Iterable
from datetime import datetime

from bot.access import admits, listens_to_app
from bot.command_names import is_command
from bot.context import ChannelContext
from bot.events import HistoryPage, Incoming
from bot.operations.history import Archiving, HistoryPost, Origin, store_history
from bot.records import Mode
from bot.sanitize import with_file_names
from bot.store import edit_times
from bot.store.database import Session


def admitted(scene: ChannelContext, page: HistoryPage) -> list[Incoming]:
    """Leave out commands, people without access, and the bot's own messages.

    Its own may repeat what was since forgotten, with no link left by which to forget them.
    Other apps' messages are kept only in a `listen` channel.
    """
    settings, listens = scene.settings, scene.channel.mode is Mode.LISTEN
    return [
        message
        for message in page.messages
        if admits(settings.access, message.place, message.post.author)
        or (listens and listens_to_app(settings.access, message.place, message.post.author))
        if not is_command(message.post.text, settings.commands)
    ]


async def store_messages(
    session: Session,
    scene: ChannelContext,
    messages: Iterable[Incoming],
    page: HistoryPage,
    now: datetime,
    origin: Origin,
) -> int:
    """Store some of a page's messages, and return how many were new."""
    archiving = Archiving.NONE if origin is Origin.PAST else Archiving.FULL
    posts = [_history_post(message) for message in messages]
    stored = await store_history(session, scene, posts, now, origin=origin, archiving=archiving)
    added = {post.id for post in stored.added}
    edited = {post: at for post, at in page.edited_at.items() if post in added}
    await edit_times.record(session, scene.channel.id, edited)
    return len(added)


def _history_post(message: Incoming) -> HistoryPost:
    post = with_file_names(message.post, [file.name for file in message.attachments])
    return HistoryPost(post, message.place.thread)
