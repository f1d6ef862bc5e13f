"""Posts reminders and digests on Discord.

Discord drops a repeated nonce for a few minutes, but does not keep it in a channel's history. So
the key is also in the ids of the message's buttons, which it does keep.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import discord
from discord.abc import Messageable

from adapters.discord.controls import key_of, pages
from adapters.discord.errors import as_delivery_error
from adapters.discord.history_source import UNKNOWN_MESSAGE
from adapters.discord.parts import ClientParts
from adapters.discord.places import DMS, own_rights, why_cannot_write
from adapters.discord.posts import own_id, speaker_of
from bot.events import Delivered, DeliveryError, Outgoing, Place, SpaceKey, Speaker, UnreadableError

UNKNOWN_MEMBER = 10007
MESSAGES_SEARCHED = 2000
_CLOSED = "I can't send you DMs. Allow them in Discord's privacy settings."
_DENIED = "I am not allowed to post in its channel. Ask an admin to check my permissions."
_GONE = "Its channel or thread is no longer on Discord."

Channel = (
    discord.PartialMessageable
    | discord.StageChannel
    | discord.TextChannel
    | discord.Thread
    | discord.VoiceChannel
)


class DiscordOutbox:
    """The core's `Outbox`."""

    def __init__(self, parts: ClientParts, serves: Callable[[SpaceKey], bool]) -> None:
        self._parts = parts
        self._client = parts.client
        self._serves = serves

    def serves(self, space: SpaceKey) -> bool:
        return self._serves(space)

    async def place(self, space: SpaceKey, channel: str) -> Place:
        return await self._parts.places.of(_guild_id(space), discord.Object(channel))

    async def destination(self, space: SpaceKey, channel: str, thread: str) -> Place:
        with as_delivery_error():
            found = await self._channel(space, thread or channel)
        if not own_rights(found).view_channel:
            raise UnreadableError(_DENIED)
        if reason := why_cannot_write(found):
            raise UnreadableError(reason)
        return await self._parts.places.of(_guild_id(space), found)

    async def member(self, place: Place, known: Speaker) -> Speaker:
        if (guild := self._client.get_guild(_guild_id(place.space) or 0)) is None:
            return known
        with as_delivery_error():
            try:
                return speaker_of(await guild.fetch_member(int(known.key)))
            except discord.NotFound as error:
                if error.code != UNKNOWN_MEMBER:
                    raise
        raise UnreadableError("The person who set it has left the server.")

    async def send(self, place: Place, message: Outgoing) -> Delivered:
        """Send a long one in parts. The last has the buttons, and so proves that all were sent."""
        answer, mentions = message.answer, discord.AllowedMentions.none()
        if message.notify and place.space != DMS:
            answer = replace(answer, text=f"<@{message.notify}> {answer.text}")
            mentions.users = [discord.Object(message.notify)]
        parts, sent = pages(answer, key=message.key), []
        with as_delivery_error():
            channel = await self._channel(place.space, place.thread or place.channel)
            for number, part in enumerate(parts, 1):
                is_last = number == len(parts)
                nonce = message.key if is_last else f"{message.key}-{number}"
                try:
                    sent.append(
                        await channel.send(
                            **part, nonce=nonce, allowed_mentions=mentions, silent=not is_last
                        )
                    )
                except (discord.Forbidden, discord.NotFound) as error:
                    if error.code != UNKNOWN_MESSAGE:  # It was sent before, and then deleted.
                        raise _refusal(place.space, error) from None
        return Delivered(tuple(str(post.id) for post in sent))

    async def find(self, place: Place, key: str, since: datetime) -> Delivered | None:
        """Without Read Message History it finds nothing, and only the nonce prevents a repeat."""
        with as_delivery_error(), suppress(discord.Forbidden, discord.NotFound):
            channel = await self._channel(place.space, place.thread or place.channel)
            async for post in channel.history(limit=MESSAGES_SEARCHED, after=since):
                if post.author.id == own_id(self._client) and key in (key_of(post), post.nonce):
                    return Delivered((str(post.id),))
        return None

    async def _channel(self, space: SpaceKey, key: str) -> Channel:
        if space == DMS:
            return self._client.get_partial_messageable(int(key), type=discord.ChannelType.private)
        if (guild := self._client.get_guild(int(space.key))) is None or guild.unavailable:
            raise DeliveryError("That Discord server is not available right now.")
        try:
            channel = guild.get_channel_or_thread(int(key)) or await guild.fetch_channel(int(key))
        except (discord.Forbidden, discord.NotFound) as error:
            raise _refusal(space, error) from None
        if not isinstance(channel, Messageable):
            raise UnreadableError("I can't post in that kind of channel.")
        return channel


def _guild_id(space: SpaceKey) -> int | None:
    return None if space == DMS else int(space.key)


def _refusal(space: SpaceKey, error: discord.HTTPException) -> UnreadableError:
    if isinstance(error, discord.NotFound):
        return UnreadableError(_GONE)
    return UnreadableError(_CLOSED if space == DMS else _DENIED)
