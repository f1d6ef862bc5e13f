"""Reads Slack messages for a user, returning only what that user can read."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from adapters.slack.api import Json, SlackError
from adapters.slack.workspace import Workspace, is_written, thread_of
from bot.events import Place, Post

TS = re.compile(r"[0-9]{10}\.[0-9]{6}")
_LINK = re.compile(
    r"https://[^\s/]+/archives/(?P<channel>[A-Z0-9]+)/p(?P<seconds>[0-9]{10})(?P<micros>[0-9]{6})"
    rf"(?:\?(?:\S*?thread_ts=(?P<thread>{TS.pattern}))?\S*)?"
)
_NOT_FOUND = frozenset({"channel_not_found", "thread_not_found", "message_not_found"})
_PAGE = 500


@dataclass(frozen=True, slots=True)
class SlackReader:
    """The core's `Reader`."""

    workspace: Workspace
    place: Place
    user: str
    handed: Json | None = None
    """The message sent with a shortcut, possibly from a channel that the bot is not in."""

    async def recent(self, limit: int) -> Sequence[Post]:
        """Return the last messages of this thread or channel, oldest first."""
        if self.place.thread:
            return await self.thread(limit)
        page = await self.workspace.api.call(
            "conversations.history", channel=self.place.channel, limit=min(limit, _PAGE)
        )
        return await self._posts(filter(is_written, reversed(page.get("messages", []))))

    async def thread(self, limit: int, before: str | None = None) -> Sequence[Post]:
        """Return the last messages of this thread, oldest first."""
        last: deque[Json] = deque(maxlen=limit)
        replies = self.workspace.api.listing(
            "conversations.replies",
            "messages",
            channel=self.place.channel,
            ts=self.place.thread,
            latest=before,
            limit=_PAGE,
        )
        newest = ""
        async for message in replies:
            # Every page opens with the thread's first message.
            if is_written(message) and newest < message["ts"] != before:
                newest = message["ts"]
                last.append(message)
        return await self._posts(last)

    async def find(self, reference: str) -> tuple[Place, Post] | None:
        """Return the message with this link, or this id here, if the person can read it."""
        reference = reference.strip()
        if TS.fullmatch(reference):
            channel, ts, thread = self.place.channel, reference, ""
        elif link := _LINK.fullmatch(reference):
            channel, ts = link["channel"], f"{link['seconds']}.{link['micros']}"
            thread = link["thread"] or ""
        else:
            return None
        try:
            return await self._find(channel, ts, thread)
        except SlackError as error:
            if error.code in _NOT_FOUND:
                return None
            raise

    async def _find(self, channel: str, ts: str, thread: str) -> tuple[Place, Post] | None:
        place, places = self.place, self.workspace.places
        if channel != place.channel:
            place = await places.refresh(channel)
            if not await places.readable_by(self.user, place):
                return None
        message = await self._message(channel, ts, thread)
        if message is None or not is_written(message):
            return None
        post = await self.workspace.post(channel, message)
        return replace(place, thread=thread_of(message)), post

    async def _message(self, channel: str, ts: str, thread: str) -> Json | None:
        if self.handed and (channel, ts) == (self.place.channel, self.handed["ts"]):
            return self.handed
        page = await self.workspace.api.call(
            "conversations.replies",
            channel=channel,
            ts=thread or ts,
            oldest=ts,
            latest=ts,
            inclusive=True,
        )
        return next((found for found in page.get("messages", ()) if found["ts"] == ts), None)

    async def _posts(self, messages: Iterable[Json]) -> list[Post]:
        return [await self.workspace.post(self.place.channel, message) for message in messages]
