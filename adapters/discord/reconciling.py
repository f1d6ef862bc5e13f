"""Detects servers and channels that were removed while the bot was offline.

A removal deletes memories, so it is reported only when Discord confirms it. An unavailable server,
a hidden channel or a failed request is not a removal.
"""

import discord

from adapters.discord.errors import REQUEST_ERRORS
from adapters.discord.places import space_of
from bot.events import Platform
from bot.wellkept import Wellkept

UNKNOWN_CHANNEL = 10003


async def report_left_servers(client: discord.Client, wellkept: Wellkept, shard: int) -> None:
    """Tell the core which of this shard's servers the bot is no longer in."""
    spaces = await wellkept.platform_sync.spaces_on(Platform.DISCORD)
    known = {int(space.key) for space in spaces if space.key.isdecimal()}
    ours = {guild_id for guild_id in known if (guild_id >> 22) % (client.shard_count or 1) == shard}
    if not ours:
        return
    # A sharded client's cache keeps the servers of its earlier sessions, so Discord is asked.
    joined = {guild.id async for guild in client.fetch_guilds(limit=None, with_counts=False)}
    unavailable = {guild.id for guild in client.guilds if guild.unavailable}
    for guild_id in ours - joined - unavailable:
        await wellkept.platform_sync.space_left(space_of(guild_id))


async def report_deleted_channels(guild: discord.Guild, wellkept: Wellkept) -> None:
    """Tell the core which of the channels and threads that it knows are gone."""
    space, platform_sync = space_of(guild.id), wellkept.platform_sync
    for channel in await platform_sync.channels_of(space):
        if await _is_deleted(guild, channel.key):
            await platform_sync.channel_deleted(space, channel.key)
    for key, thread in await platform_sync.threads_of(space):
        parent = guild.get_channel(int(key))
        # Refused requests count towards a ban, so skip threads that the bot cannot see.
        visible = parent is not None and parent.permissions_for(guild.me).view_channel
        if visible and await _is_deleted(guild, thread):
            await platform_sync.thread_deleted(space, key, thread)


async def _is_deleted(guild: discord.Guild, key: str) -> bool:
    if guild.get_channel_or_thread(int(key)):
        return False
    try:
        await guild.fetch_channel(int(key))
    except REQUEST_ERRORS as error:
        return isinstance(error, discord.NotFound) and error.code == UNKNOWN_CHANNEL
    return False
