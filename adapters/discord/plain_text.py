"""Converts a Discord message to the plain text that a reader sees."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import discord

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
    forwarded = map(_forwarded, message.message_snapshots)
    parts = [content, _poll(message.poll), *_extras(message), *forwarded]
    # A command's argument may be a role or a channel, which only its id names exactly.
    keep_ids = content.startswith("/")
    names = {user.id: user.display_name for user in message.mentions}
    text = "\n".join(filter(None, parts))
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


def _extras(message: discord.Message | discord.MessageSnapshot) -> list[str]:
    # Other kinds of embed are link previews, which are not the author's words.
    cards = [_card(embed) for embed in message.embeds if embed.type == "rich" and not embed.url]
    return [*cards, *(f"[sticker: {sticker.name}]" for sticker in message.stickers)]


def _poll(poll: discord.Poll | None) -> str:
    if poll is None:
        return ""
    return "\n".join([f"[poll: {poll.question}]", *(f"- {answer.text}" for answer in poll.answers)])


def _card(embed: discord.Embed) -> str:
    fields = [f"{field.name}: {field.value}" for field in embed.fields]
    return "\n".join(filter(None, [embed.title, embed.description, *fields]))


def _forwarded(snapshot: discord.MessageSnapshot) -> str:
    text = "\n".join(filter(None, [snapshot.content, *_extras(snapshot)]))
    return "\n".join(["[forwarded message]", *(f"> {line}" for line in text.splitlines())])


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
