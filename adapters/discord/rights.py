"""What the bot itself may do in a channel. Asking first spares a refusal, which counts to a ban."""

import discord


def own_rights(channel: object) -> discord.Permissions:
    """Return the bot's permissions in a channel or thread. In a DM it has them all."""
    home = channel.parent if isinstance(channel, discord.Thread) else channel
    if isinstance(home, discord.abc.GuildChannel):
        return home.permissions_for(home.guild.me)
    return discord.Permissions.all()


def bar_to_writing(channel: discord.abc.Snowflake) -> str:
    """Return why the bot may not write in a channel, with the cure, or nothing if it may."""
    rights = own_rights(channel)
    if not isinstance(channel, discord.Thread):
        needed = "" if rights.send_messages else "Send Messages"
    elif not rights.send_messages_in_threads:
        needed = "Send Messages in Threads"
    else:
        needed = "Manage Threads" if channel.locked and not rights.manage_threads else ""
    return needed and f"I may not write in <#{channel.id}>: an admin can give me {needed} there."
