"""Works out who can read a channel from its permission overwrites.

The bot cannot list members or their roles, so it errs on the safe side: a channel that denies any
role or person is private, and a reader who may not be a full member is a guest. Bots are ignored.
"""

import discord
from discord.abc import GuildChannel

from bot.events import Visibility

_TEXT_RIGHTS = ("view_channel", "read_message_history")
_VOICE_RIGHTS = (*_TEXT_RIGHTS, "connect")
_REDACTED_NAME = "___hidden___"


def is_hidden(channel: GuildChannel) -> bool:
    """Return whether the bot cannot view a channel, in which case Discord redacts its overwrites.

    Discord also sets a flag, but discord.py drops it for most kinds of channel.
    """
    me = channel.guild.me
    return channel.name == _REDACTED_NAME or not me or not channel.permissions_for(me).view_channel


def rights_to_read(channel: GuildChannel | discord.Thread) -> tuple[str, ...]:
    """Return the permissions needed to read a channel's history."""
    voice = isinstance(channel, discord.VoiceChannel | discord.StageChannel)
    return _VOICE_RIGHTS if voice else _TEXT_RIGHTS


class Survey:
    """A snapshot of a server's channels. `member_role` is a role's id, or empty for everyone.

    It works on sets of ids: asking discord.py about each role in each channel of a large server
    would take minutes.
    """

    def __init__(self, guild: discord.Guild, member_role: str) -> None:
        self.guild = guild
        self.member_role = member_role
        roles = [role for role in guild.roles if not role.is_bot_managed()]
        self._roles = {role.id for role in roles}
        self._admin_roles = {role.id for role in roles if role.permissions.administrator}
        self._bots = {role.id for role in guild.roles} - self._roles
        self._bots |= {member.id for member in guild.members if member.bot}
        self._holders = {
            right: {role.id for role in roles if getattr(role.permissions, right)}
            for right in _VOICE_RIGHTS
        }
        members = int(member_role or guild.id)
        admitted = {channel.id: self._admitted(channel) for channel in guild.channels}
        public = {key: roles for key, roles in admitted.items() if members in roles}
        self._public = set(public)
        self._insiders = self._roles.intersection(*public.values()) | {guild.owner_id or 0}
        if members != guild.id:
            self._insiders.discard(guild.id)

    def visibility(self, channel: GuildChannel) -> Visibility:
        """Return whether every full member can read the channel."""
        return Visibility.PUBLIC if channel.id in self._public else Visibility.PRIVATE

    def has_guests(self, channel: GuildChannel) -> bool:
        """Return whether somebody may read the channel who cannot read all the public ones."""
        if self.guild.id in self._insiders:
            return False
        allowed, denied = self._overwrites(channel, "view_channel")
        return not self._granted("view_channel", allowed, denied) <= self._insiders

    def _admitted(self, channel: GuildChannel) -> set[int]:
        """Return the roles whose holders can all read a channel, whatever else they hold."""
        # Not every member may enter an age-restricted channel.
        if isinstance(channel, discord.CategoryChannel) or getattr(channel, "nsfw", False):
            return set()
        guaranteed = (self._guaranteed(channel, right) for right in rights_to_read(channel))
        return self._roles.intersection(*guaranteed) | self._admin_roles

    def _guaranteed(self, channel: GuildChannel, right: str) -> set[int]:
        allowed, denied = self._overwrites(channel, right)
        everyone = {self.guild.id}
        if denied - self._roles:  # Nothing overrides a person's own deny.
            return set()
        if denied - everyone:  # Only another role's own allow overrides a role's.
            return allowed - everyone
        return self._granted(right, allowed, denied)

    def _granted(self, right: str, allowed: set[int], denied: set[int]) -> set[int]:
        """Return the people, and the roles that have a right when they are held alone."""
        everyone, holders = self.guild.id, self._holders[right]
        if everyone in denied:
            return allowed
        return (self._roles if everyone in allowed | holders else holders) - denied | allowed

    def _overwrites(self, channel: GuildChannel, right: str) -> tuple[set[int], set[int]]:
        """Return whom a channel allows a right, and whom it denies it."""
        bit = discord.Permissions.VALID_FLAGS[right]
        # The public `overwrites` unpacks every permission of each, which is far slower.
        rules = [rule for rule in channel._overwrites if rule.id not in self._bots]
        allowed = {rule.id for rule in rules if rule.allow & bit}
        return allowed, {rule.id for rule in rules if rule.deny & bit} - allowed
