"""Reads Discord's past as the bot."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime

import discord
from discord.abc import GuildChannel, Messageable, PrivateChannel

from adapters.discord.application import NO_CONTENT
from adapters.discord.errors import as_delivery_error, explain
from adapters.discord.history import has_rights, may_enter
from adapters.discord.history_pages import HistoryPages, is_active
from adapters.discord.parts import ClientParts
from adapters.discord.places import DMS, own_rights, why_cannot_write
from adapters.discord.responder import DiscordResponder
from adapters.discord.visibility import is_hidden, rights_to_read
from bot.events import (
    DeliveryError,
    HistoryPage,
    Incoming,
    Period,
    Place,
    Platform,
    SpaceKey,
    UnreadableError,
    Visibility,
)

UNKNOWN_MESSAGE = 10008
FORUM_POST_TITLE = "I am reading this forum's past posts"
_NO_RIGHTS = (
    "I can't read that channel's past: give me View Channel and Read Message History there."
)

AnyChannel = GuildChannel | discord.Thread | PrivateChannel


class DiscordHistorySource:
    """The core's `HistorySource`."""

    def __init__(self, parts: ClientParts) -> None:
        self._parts = parts
        self._client = parts.client
        self._pages = HistoryPages(parts.client)

    def serves(self, space: SpaceKey) -> bool:
        if space == DMS:
            return 0 in (getattr(self._client, "shard_ids", None) or [0])
        return self._guild(space) is not None

    async def own_channels(self, space: SpaceKey, active_since: datetime) -> Sequence[Place]:
        """Discord has no list of a bot's DMs."""
        return [
            await self._parts.places.of(channel.guild.id, channel)
            for channel in self._readable_in(space)
            if any(is_active(c, active_since) for c in [channel, *getattr(channel, "threads", ())])
        ]

    async def public_channels(self, space: SpaceKey) -> Sequence[Place]:
        places = [await self._parts.places.of(c.guild.id, c) for c in self._readable_in(space)]
        return [place for place in places if place.visibility is Visibility.PUBLIC]

    async def place(self, space: SpaceKey, channel: str) -> Place:
        with _final_refusals():
            found = await self._channel(space, channel)
        place = await self._parts.places.of(None if space == DMS else int(space.key), found)
        if place.channel != channel:  # An imported file may have called an open thread a channel.
            raise UnreadableError("That is a thread. Use its channel.")
        return place

    async def readable_by(self, member: str, place: Place) -> bool:
        with as_delivery_error(), suppress(discord.NotFound, discord.Forbidden, UnreadableError):
            channel = await self._channel(place.space, place.thread or place.channel)
            if isinstance(channel, discord.DMChannel):
                return member in [str(user.id) for user in channel.recipients]
            if (guild := self._guild(place.space)) and member.isdecimal():
                person = await guild.fetch_member(int(member))
                return has_rights(person, channel) and await may_enter(person, channel)
        return False

    async def page(
        self, place: Place, period: Period, cursor: str = "", *, background: bool = False
    ) -> HistoryPage:
        with _final_refusals():
            channel = await self._channel(place.space, place.channel)
            if place.thread in ("", place.channel):
                return await self._pages.read(channel, place, period, cursor, background)
            with suppress(discord.NotFound):  # The thread was deleted after it was listed.
                thread = await self._channel(place.space, place.thread)
                return await self._pages.read(thread, place, period, cursor, background)
            return HistoryPage()

    async def is_deleted(self, place: Place, post_id: str) -> bool | None:
        """A page can be empty for other reasons, so only the error for that message counts."""
        with _final_refusals():
            await self._pages.spend(place)
            try:
                await self._message(place, post_id)
            except discord.NotFound as error:
                return error.code == UNKNOWN_MESSAGE or None
        return False

    async def announce(self, place: Place, text: str) -> None:
        if not self._client.intents.message_content:
            raise UnreadableError(NO_CONTENT.detail)
        with _final_refusals():
            channel = await self._channel(place.space, place.channel)
            if reason := why_cannot_write(channel):
                raise UnreadableError(reason)
            if isinstance(channel, discord.ForumChannel):
                tags = channel.available_tags[:1] if channel.flags.require_tag else []
                await channel.create_thread(name=FORUM_POST_TITLE, content=text, applied_tags=tags)
            elif isinstance(channel, Messageable):
                await channel.send(text)

    async def responder(self, message: Incoming) -> DiscordResponder:
        with as_delivery_error():
            fetched = await self._message(message.place, message.post.id)
            await self._pages.add_member(fetched)
        return DiscordResponder(fetched, self._parts)

    def _guild(self, space: SpaceKey) -> discord.Guild | None:
        is_server = space.platform is Platform.DISCORD and space.key.isdecimal()
        guild = self._client.get_guild(int(space.key)) if is_server else None
        return guild if guild and not guild.unavailable else None

    def _readable_in(self, space: SpaceKey) -> list[GuildChannel]:
        guild = self._guild(space)
        return [
            channel
            for channel in (guild.channels if guild else ())
            if not isinstance(channel, discord.CategoryChannel) and _can_read(channel)
        ]

    async def _channel(self, space: SpaceKey, key: str) -> AnyChannel:
        """Return a channel or thread whose past the bot may read."""
        guild = self._guild(space)
        if guild is None and space != DMS:
            raise DeliveryError("That Discord server is not available right now.")
        if not key.isdecimal():
            raise UnreadableError("That channel is not on Discord.")
        known = self._client.get_channel(int(key)) or self._pages.archived.peek(int(key))
        channel = known or await self._client.fetch_channel(int(key))
        home = getattr(channel, "guild", None)
        if (home and home.id) != (guild and guild.id) or not _can_read(channel):
            raise UnreadableError(_NO_RIGHTS)
        return channel

    async def _message(self, place: Place, post_id: str) -> discord.Message:
        channel = await self._channel(place.space, place.channel)
        # A thread's first message is in its channel, except in a forum.
        if place.thread and (place.thread != post_id or not isinstance(channel, Messageable)):
            channel = await self._channel(place.space, place.thread)
        if not (isinstance(channel, Messageable) and post_id.isdecimal()):
            raise UnreadableError("That message is not on Discord.")
        return await channel.fetch_message(int(post_id))


def _can_read(channel: AnyChannel) -> bool:
    home = channel.parent if isinstance(channel, discord.Thread) else channel
    if not isinstance(home, GuildChannel):
        return isinstance(home, discord.DMChannel)
    rights = own_rights(home)
    return not is_hidden(home) and all(getattr(rights, name) for name in rights_to_read(home))


@contextmanager
def _final_refusals() -> Iterator[None]:
    with as_delivery_error():
        try:
            yield
        except (discord.Forbidden, discord.NotFound) as error:
            raise UnreadableError(explain(error)) from None
