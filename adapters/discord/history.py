"""Reads Discord messages for a user, returning only what that user can read."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import discord
from discord.abc import GuildChannel, Messageable

from adapters.discord.errors import REQUEST_ERRORS, as_delivery_error
from adapters.discord.parts import ClientParts
from adapters.discord.posts import is_written, post_of, replied_id
from adapters.discord.visibility import rights_to_read
from bot.events import DeliveryError, Place, Post

LONGEST_CHAIN = 12
"""Each uncached message in a reply chain costs a request before the reply can start."""
_LINK = re.compile(
    r"<?https://(?:\w+\.)?discord(?:app)?\.com/channels/"
    r"(?P<guild>@me|[0-9]{1,19})/(?P<channel>[0-9]{1,19})/(?P<message>[0-9]{1,19})/?>?"
)


@dataclass(frozen=True, slots=True)
class DiscordReader:
    """Reads for `person` in `channel`, up to the message `before` if one is given."""

    parts: ClientParts
    person: discord.User | discord.Member
    channel: Messageable
    before: discord.Message | None = None
    target: discord.Message | None = None  # The message whose context menu was used.

    async def recent(self, limit: int) -> Sequence[Post]:
        """Return the last messages here, oldest first."""
        if not has_rights(self.person, self.channel):
            raise DeliveryError("You need Read Message History here for that: ask an admin.")
        with as_delivery_error():
            return self._posts(await self._history(limit))

    async def earlier(self, message: discord.Message, limit: int) -> Sequence[Post]:
        """Return a message's thread so far, or else the replies that led to it."""
        found: list[discord.Message] = []
        if limit and has_rights(self.person, self.channel):
            if isinstance(self.channel, discord.Thread):
                with suppress(*REQUEST_ERRORS):
                    found = await self._history(limit)
            found = found or await _chain(message, min(limit, LONGEST_CHAIN))
        return self._posts(found)

    async def find(self, reference: str) -> tuple[Place, Post] | None:
        """Return the message with this link, or this id here, if the person can read it."""
        message = None
        with as_delivery_error(), suppress(discord.NotFound, discord.Forbidden):
            message = await self._message(reference.strip())
        # An ephemeral message must not become visible to the whole channel.
        if message is None or message.flags.ephemeral:
            return None
        return await self.parts.places.of_message(message), post_of(message, self.parts.client)

    async def _message(self, reference: str) -> discord.Message | None:
        if self.target and reference == str(self.target.id):
            return self.target
        if re.fullmatch("[0-9]{1,19}", reference):
            return await self._by_id(int(reference))
        link = _LINK.fullmatch(reference)
        channel = await self._readable(link["guild"], int(link["channel"])) if link else None
        return await channel.fetch_message(int(link["message"])) if link and channel else None

    async def _by_id(self, key: int) -> discord.Message | None:
        picked = self.parts.targets.peek((self.person.id, key))
        if not picked and not has_rights(self.person, self.channel):
            return None
        try:
            fetched = await self.channel.fetch_message(key)
        except discord.Forbidden:
            return picked
        return fetched if fetched.content or not picked else picked

    async def _readable(self, guild_key: str, channel_id: int) -> Messageable | None:
        if guild_key == "@me":
            dm = await self.person.create_dm()
            return dm if dm.id == channel_id else None
        guild = self.parts.client.get_guild(int(guild_key))
        if guild is None or guild.unavailable:
            return None
        member = self.person
        if not isinstance(member, discord.Member) or member.guild != guild:
            member = await guild.fetch_member(member.id)
        channel = guild.get_channel_or_thread(channel_id)
        with suppress(discord.InvalidData):  # The link pairs the server with another's channel.
            channel = channel or await guild.fetch_channel(channel_id)
        if not isinstance(channel, Messageable) or not has_rights(member, channel):
            return None
        return channel if channel == self.channel or await may_enter(member, channel) else None

    async def _history(self, limit: int) -> list[discord.Message]:
        newest_first = self.channel.history(limit=limit, before=self.before)
        found = [message async for message in newest_first if is_written(message)][::-1]
        if len(found) < limit and (starter := await _starter(self.channel)):
            found.insert(0, starter)
        return found

    def _posts(self, found: list[discord.Message]) -> list[Post]:
        posts = (post_of(message, self.parts.client) for message in found)
        return [post for post in posts if post.text or post.files]


def has_rights(person: discord.User | discord.Member, channel: object) -> bool:
    if not isinstance(channel, GuildChannel | discord.Thread):
        return isinstance(channel, discord.DMChannel)
    home = channel.parent if isinstance(channel, discord.Thread) else channel
    if home is None or not isinstance(person, discord.Member):
        return False
    granted = home.permissions_for(person)
    return all(getattr(granted, right) for right in rights_to_read(home))


async def may_enter(member: discord.Member, channel: object) -> bool:
    thread = channel if isinstance(channel, discord.Thread) else None
    if getattr(thread.parent if thread else channel, "nsfw", False):
        return False  # Bots are not told anybody's age.
    if thread and thread.is_private() and not thread.permissions_for(member).manage_threads:
        await thread.fetch_member(member.id)
    return True


async def _starter(channel: Messageable) -> discord.Message | None:
    """Return a thread's starter message, which has the thread's id but is in the parent channel."""
    if isinstance(channel, discord.Thread) and not channel.is_private():
        parent = channel.parent
        if isinstance(parent, discord.TextChannel):
            with suppress(discord.NotFound, discord.Forbidden):
                starter = channel.starter_message or await parent.fetch_message(channel.id)
                return starter if is_written(starter) else None
    return None


async def _chain(message: discord.Message, limit: int) -> list[discord.Message]:
    chain: list[discord.Message] = []
    with suppress(*REQUEST_ERRORS):  # A deleted message ends the chain.
        while len(chain) < limit and message.reference and (key := replied_id(message)):
            known = message.reference.cached_message or (not chain and message.reference.resolved)
            if not isinstance(known, discord.Message):
                known = await message.channel.fetch_message(key)
            chain.insert(0, message := known)
    return chain
