"""Converts a Discord message to the plain text that a reader sees."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import discord

from adapters.discord.message_markup import Json, markup_of

_TAG = re.compile(
    r"<(?P<kind>@[!&]?|#)(?P<id>[0-9]{1,20})>"
    r"|<a?(?P<emoji>:\w{1,32}:)[0-9]{1,20}>"
    r"|<(?P<command>/[\w -]{1,100}):[0-9]{1,20}>"
    r"|<t:(?P<time>[0-9]{1,10})(?::[a-zA-Z])?>"
)


def own_tags(message: discord.Message, me: int) -> tuple[str, ...]:
    """Return the ways to mention the bot. Discord's picker offers its role under the same name."""
    role = message.guild.self_role if message.guild else None
    return (f"<@{me}>", f"<@!{me}>", *([role.mention] if role else []))


def text_of(message: discord.Message, me: int) -> str:
    """Return the text with names for ids, and with no opening mention of the bot."""
    content = message.content.strip()
    for tag in own_tags(message, me):
        if content.startswith(tag):
            content = content.removeprefix(tag).lstrip(",:").lstrip()
    forwards = [_parts(snapshot) for snapshot in message.message_snapshots]
    parts = {**_parts(message), "content": content, "forwards": forwards}
    if poll := message.poll:
        parts["poll"] = {
            "question": poll.question,
            "answers": [answer.text for answer in poll.answers],
        }
    # A command's argument may be a role or a channel, which only its id names exactly.
    keep_ids = content.startswith("/")
    names = {user.id: user.display_name for user in message.mentions}
    text = markup_of(parts, by_app=message.author.bot or bool(message.webhook_id))
    return _TAG.sub(lambda tag: _tag_text(tag, names, message.guild, keep_ids), text)


def with_names(text: str, names: Mapping[int, str]) -> str:
    """Return text with users' names for their ids, where no server is at hand."""
    return _TAG.sub(lambda tag: _tag_text(tag, names, None, keep_ids=False), text)


def option_text(value: str, resolved: Mapping[str, Any]) -> str:
    """Return a slash command's option as it would read if the command were typed."""
    nicks = {key: member.get("nick") for key, member in resolved.get("members", {}).items()}
    names = {
        int(key): nicks.get(key) or user.get("global_name") or user["username"]
        for key, user in resolved.get("users", {}).items()
    }
    return _TAG.sub(lambda tag: _tag_text(tag, names, None, keep_ids=True), value)


def _parts(message: discord.Message | discord.MessageSnapshot) -> Json:
    return {
        "content": message.content,
        "embeds": [embed.to_dict() for embed in message.embeds],
        # discord.py sets no attribute when Discord leaves this optional field out.
        "components": [component.to_dict() for component in getattr(message, "components", ())],
        "stickers": [{"name": sticker.name} for sticker in message.stickers],
    }


def _tag_text(
    tag: re.Match[str], names: Mapping[int, str], guild: discord.Guild | None, keep_ids: bool
) -> str:
    if tag["time"]:
        return f"{datetime.fromtimestamp(int(tag['time']), UTC):%Y-%m-%d %H:%M} UTC"
    if not tag["kind"]:
        return tag["emoji"] or tag["command"]
    if tag["kind"] in ("@", "@!"):
        return "@" + names.get(int(tag["id"]), "someone")
    if keep_ids:
        return tag[0]
    key = int(tag["id"])
    if tag["kind"] == "#":
        channel = guild.get_channel_or_thread(key) if guild else None
        return f"#{channel.name if channel else 'unknown-channel'}"
    role = guild.get_role(key) if guild else None
    return f"@{role.name if role else 'unknown-role'}"
