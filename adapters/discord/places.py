"""Maps Discord channels to places, and checks the bot's permissions in them.

A place is returned only after the core has the current visibility of the server's channels, so a
reply cannot use a channel that was made private just now or while the bot was down.
"""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import discord
from discord.abc import GuildChannel, Snowflake

from adapters.discord.errors import REQUEST_ERRORS
from adapters.discord.visibility import Survey, is_hidden
from bot.events import DISCORD_DMS, Place, Platform, SpaceKey, Visibility
from bot.wellkept import Wellkept

DMS = DISCORD_DMS


def space_of(guild_id: int | None) -> SpaceKey:
    """Return the space of a server, or that of DMs."""
    return SpaceKey(Platform.DISCORD, str(guild_id)) if guild_id else DMS


class Places:
    """Resolves channels to places, and keeps the core's channel visibility current."""

    def __init__(self, client: discord.Client, wellkept: Wellkept) -> None:
        self._client = client
        self._platform_sync = wellkept.platform_sync
        self._surveys: dict[int, Survey] = {}
        # Locks are FIFO, which also keeps a server's messages in order.
        self._locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def of(self, guild_id: int | None, channel: Snowflake, user: object = None) -> Place:
        """Return the place that a channel or thread is, given its id and whoever is using it."""
        if guild_id is None:
            return Place(DMS, str(channel.id), Visibility.DM)
        guild = self._client.get_guild(guild_id)
        if guild and not guild.unavailable and (found := await _resolve(guild, channel)):
            place = _place(await self.survey(guild), found)
            # A guest invite admits somebody to one voice channel, whatever its overwrites say.
            invited = isinstance(user, discord.Member) and user.flags.guest
            return replace(place, guests=True) if invited else place
        return Place(space_of(guild_id), str(channel.id), Visibility.EXTERNAL)

    async def of_message(self, message: discord.Message) -> Place:
        channel = message.channel
        if isinstance(channel, discord.PartialMessageable):  # Its server may not be cached.
            return await self.of(channel.guild_id, channel)
        return await self.of(channel.guild.id if channel.guild else None, channel, message.author)

    def invalidate(self, guild: discord.Guild) -> None:
        """Drop the cached survey after a server's channels or roles change."""
        self._surveys.pop(guild.id, None)

    async def survey(self, guild: discord.Guild) -> Survey:
        """Return the visibility of a server's channels, after reporting any change to the core."""
        async with self._locks[guild.id]:
            member_role = await self._platform_sync.member_role(space_of(guild.id))
            survey = self._surveys.get(guild.id)
            # A new gateway session makes new guild objects.
            if not survey or survey.guild is not guild or survey.member_role != member_role:
                survey = self._surveys[guild.id] = Survey(guild, member_role)
                try:
                    await self._report(survey)
                except BaseException:
                    self.invalidate(guild)
                    raise
            return survey

    async def _report(self, survey: Survey) -> None:
        space = space_of(survey.guild.id)
        for known in await self._platform_sync.channels_of(space):
            if channel := survey.guild.get_channel_or_thread(int(known.key)):
                place = _place(survey, channel)
                now = (place.visibility, place.guests, place.channel_name or known.name)
                if known.unconfirmed or now != (known.visibility, known.guests, known.name):
                    await self._platform_sync.channel_changed(place)
            elif known.visibility is Visibility.PUBLIC:  # Discord no longer lists it.
                unknown = Place(space, known.key, Visibility.EXTERNAL)
                await self._platform_sync.channel_changed(unknown)


async def _resolve(
    guild: discord.Guild, channel: Snowflake
) -> GuildChannel | discord.Thread | None:
    if isinstance(channel, discord.Thread):
        return channel
    if cached := guild.get_channel_or_thread(channel.id):
        return cached
    with suppress(*REQUEST_ERRORS):  # Archived threads are not cached.
        return await guild.fetch_channel(channel.id)
    return None


def _place(survey: Survey, channel: GuildChannel | discord.Thread) -> Place:
    space, server = space_of(survey.guild.id), survey.guild.name
    thread = channel if isinstance(channel, discord.Thread) else None
    home = survey.guild.get_channel(thread.parent_id if thread else channel.id)
    if home is None:
        return Place(space, str(channel.id), Visibility.EXTERNAL, space_name=server)
    private = thread is not None and thread.is_private()
    named = channel if private else home
    place = Place(
        space,
        str(named.id),
        Visibility.PRIVATE if private else survey.visibility(home),
        guests=survey.has_guests(home),
        thread=str(thread.id) if thread else "",
        parent=str(home.id) if private else "",
        channel_name=named.name,
        space_name=server,
    )
    if is_hidden(home):
        return replace(place, visibility=Visibility.EXTERNAL, guests=True, channel_name="")
    return place


def own_rights(channel: object) -> discord.Permissions:
    """Return the bot's permissions in a channel or thread. In a DM it has them all."""
    home = channel.parent if isinstance(channel, discord.Thread) else channel
    if isinstance(home, GuildChannel):
        return home.permissions_for(home.guild.me)
    return discord.Permissions.all()


def why_cannot_write(channel: Snowflake) -> str:
    """Return why the bot cannot write in a channel and how to fix it, or "" if it can."""
    rights = own_rights(channel)
    if not isinstance(channel, discord.Thread):
        needed = "" if rights.send_messages else "Send Messages"
    elif not rights.send_messages_in_threads:
        needed = "Send Messages in Threads"
    else:
        needed = "Manage Threads" if channel.locked and not rights.manage_threads else ""
    return needed and f"I can't write in <#{channel.id}>: an admin can give me {needed} there."
