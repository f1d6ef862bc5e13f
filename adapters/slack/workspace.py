"""Converts a workspace's messages to the core's posts."""

import asyncio
from datetime import UTC, datetime

from adapters.delivery.pacing import Throttle
from adapters.slack.api import Api, Json
from adapters.slack.auth import Identity
from adapters.slack.files import attachment
from adapters.slack.message_markup import files_of, markup_of
from adapters.slack.people import People
from adapters.slack.places import Places
from adapters.slack.plain_text import (
    channels_unnamed,
    plain_text,
    users_mentioned,
    with_channel_ids,
    without_opening_mention,
)
from bot.events import Post, Visibility

SCHEDULED = "wellkept_scheduled"
"""The type of the metadata on a reminder or a digest."""
_WRITTEN_SUBTYPES = frozenset({None, "bot_message", "file_share", "me_message", "thread_broadcast"})
_NAMES_LOOKED_UP = 20


def is_written(message: Json) -> bool:
    """Return whether somebody wrote this, unlike a notice that they joined or set the topic."""
    return message.get("subtype") in _WRITTEN_SUBTYPES


def scheduled_key(message: Json) -> str:
    """Return the key of a reminder or a digest, or "" for any other message."""
    metadata = message.get("metadata") or {}
    if metadata.get("event_type") == SCHEDULED and metadata.get("event_payload"):
        return str(metadata["event_payload"].get("key", ""))
    first_block: str = (message.get("blocks") or [{}])[0].get("block_id", "")
    return first_block.partition(f"{SCHEDULED}:")[2]


def thread_of(message: Json) -> str:
    """Return the thread that a message is a reply in. A thread's first message is in none."""
    thread: str = message.get("thread_ts") or ""
    return "" if thread == message["ts"] else thread


def time_of(ts: str) -> datetime:
    return datetime.fromtimestamp(float(ts), UTC)


def permalink(workspace_url: str, channel: str, ts: str, thread: str) -> str:
    link = f"{workspace_url.rstrip('/')}/archives/{channel}/p{ts.replace('.', '')}"
    return f"{link}?thread_ts={thread}" if thread else link


class Workspace:
    """The one workspace that the bot is in: its people, its places and its messages."""

    def __init__(self, api: Api, me: Identity) -> None:
        self.api = api
        self.me = me
        self.throttle = Throttle(api.settings.edit_seconds)
        self.people = People(api, me)
        self.places = Places(api, me, self.people)

    async def post(self, channel: str, message: Json) -> Post:
        # The bot's own blocks only repeat its text.
        markup = message.get("text") or "" if self.me.wrote(message) else markup_of(message)
        return Post(
            id=message["ts"],
            author=await self.people.author(message),
            text=await self.text(without_opening_mention(markup, self.me.user)),
            sent_at=time_of(message["ts"]),
            link=self.link(channel, message["ts"], thread_of(message)),
            files=tuple(attachment(self.api, file) for file in files_of(message)),
        )

    async def text(self, markup: str) -> str:
        """Return markup as plain text, with names in place of ids."""
        if markup.startswith("/"):
            markup = with_channel_ids(markup)
        users = users_mentioned(markup)[:_NAMES_LOOKED_UP]
        members = await asyncio.gather(*map(self.people.member, users))
        names = {member.speaker.key: member.speaker.name for member in members}
        for channel in channels_unnamed(markup)[:_NAMES_LOOKED_UP]:
            place = await self.places.at(channel)
            # Slack hides a private channel's name from those who are not in it.
            if place.visibility is Visibility.PUBLIC:
                names[channel] = place.channel_name
        return plain_text(markup, names)

    def link(self, channel: str, ts: str, thread: str) -> str:
        """Return a message's permalink, which needs no call."""
        return permalink(self.me.url, channel, ts, thread)
