"""Who can read a channel, judged from its overwrites alone.

The bot cannot list a server's members, so it cannot tell who holds which roles. Wherever that
would matter it takes the narrower view: a channel that shuts out any role or person is private,
and a reader who may not be a full member is a guest. Other bots count as nobody.
"""

import discord
from discord.abc import GuildChannel, Snowflake

from bot.events import Visibility


def rights_to_read(channel: GuildChannel | discord.Thread) -> tuple[str, ...]:
    """Return the permissions that it takes to read what was written in a channel."""
    voice = isinstance(channel, discord.VoiceChannel | discord.StageChannel)
    return ("view_channel", "read_message_history", *(["connect"] if voice else []))


class Survey:
    """One server's channels at one moment. `member_role` is a role's id, or empty for everyone."""

    def __init__(self, guild: discord.Guild, member_role: str) -> None:
        self.guild = guild
        self.member_role = member_role
        wanted = member_role or str(guild.id)
        self._members = next((role for role in guild.roles if str(role.id) == wanted), None)
        self._public = {channel.id: channel for channel in guild.channels if self._is_open(channel)}
        self._guests: dict[int, bool] = {}
        self._insiders: dict[int, bool] = {}

    def visibility(self, channel: GuildChannel) -> Visibility:
        """Return whether every full member can read the channel."""
        return Visibility.PUBLIC if channel.id in self._public else Visibility.PRIVATE

    def has_guests(self, channel: GuildChannel) -> bool:
        """Return whether somebody may read the channel who cannot read all the public ones."""
        if self._members is not None and self._members.is_default():
            return False
        if channel.id not in self._guests:
            readers = filter(self._is_people, self._readers(channel))
            self._guests[channel.id] = not all(map(self._is_insider, readers))
        return self._guests[channel.id]

    def _is_open(self, channel: GuildChannel) -> bool:
        # Not every member may enter an age-restricted channel.
        restricted = isinstance(channel, discord.CategoryChannel) or getattr(channel, "nsfw", False)
        return not restricted and self._members is not None and self._admits(channel, self._members)

    def _admits(self, channel: GuildChannel, role: discord.Role) -> bool:
        """Return whether all who hold a role can read a channel, whatever else they hold."""
        granted = channel.permissions_for(role)
        return granted.administrator or all(
            getattr(granted, right) and not self._shuts_out(channel, role, right)
            for right in rights_to_read(channel)
        )

    def _shuts_out(self, channel: GuildChannel, role: discord.Role, right: str) -> bool:
        # A role's allow beats another role's deny, but not a person's. @everyone's beats neither.
        assured = not role.is_default() and getattr(channel.overwrites_for(role), right)
        return any(
            getattr(overwrite, right) is False
            and target.id != self.guild.id
            and self._is_people(target)
            and not (assured and isinstance(target, discord.Role))
            for target, overwrite in channel.overwrites.items()
        )

    def _readers(self, channel: GuildChannel) -> list[Snowflake]:
        roles = [role for role in self.guild.roles if channel.permissions_for(role).view_channel]
        named = [target for target, rights in channel.overwrites.items() if rights.view_channel]
        return [*roles, *named]

    def _is_people(self, target: Snowflake) -> bool:
        if isinstance(target, discord.Role):
            return not target.is_bot_managed()
        return not (isinstance(target, discord.Member) and target.bot)

    def _is_insider(self, reader: Snowflake) -> bool:
        if not isinstance(reader, discord.Role):
            return reader.id == self.guild.owner_id
        if reader.id not in self._insiders:
            self._insiders[reader.id] = not reader.is_default() and all(
                self._admits(channel, reader) for channel in self._public.values()
            )
        return self._insiders[reader.id]
