"""Reads DiscordChatExporter's JSON, which has one file for each channel or thread."""

import re
from collections.abc import Collection, Iterator
from typing import Annotated

from pydantic import StringConstraints
from pydantic.alias_generators import to_camel

from adapters.discord.message_markup import markup_of
from adapters.discord.plain_text import with_names
from adapters.exports import json_files
from adapters.exports.fields import Record, Text, Time
from adapters.exports.files import ExportFile
from bot.audience import Reach
from bot.events import Post, Speaker, SpeakerKind
from bot.importing.contents import ERASED_NAME, Entry, ExportedChannel, LeftOut
from bot.sanitize import with_file_names
from bot.text.cleaning import one_line

Snowflake = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,20}$")]

# The exporter writes a number for a type that it has no name for.
_WRITTEN = {"Default", "Reply", "ChatInputCommand", "ContextMenuCommand", "0", "19", "20", "23"}
_DMS = {"DirectTextChat", "DirectGroupTextChat", "1", "3"}
_OPEN_THREADS = {"GuildNewsThread", "GuildPublicThread", "10", "11"}
_PRIVATE_THREADS = {"GuildPrivateThread", "12"}
_NO_SERVER = "0"
_SAID = {"content", "embeds", "stickers"}


class _Record(Record, alias_generator=to_camel):
    pass


class _Named(_Record):
    id: Snowflake
    name: Text = ""


class _Channel(_Named):
    type: str
    category_id: Snowflake | None = None
    category: Text = ""


class _User(_Named):
    nickname: Text = ""
    is_bot: bool = False


class _Field(_Record):
    name: Text = ""
    value: Text = ""


class _Credit(_Record):
    name: Text = ""
    text: Text = ""


class _Embed(_Record):
    author: _Credit | None = None
    footer: _Credit | None = None
    title: Text = ""
    url: Text = ""
    description: Text = ""
    fields: tuple[_Field, ...] = ()


class _File(_Record):
    file_name: Text = ""


class _Reference(_Record):
    type: Text = ""
    message_id: Snowflake | None = None
    channel_id: Snowflake | None = None


class _Content(_Record):
    content: Text = ""
    embeds: tuple[_Embed, ...] = ()
    stickers: tuple[_Field, ...] = ()
    attachments: tuple[_File, ...] = ()


class _Message(_Content):
    id: Snowflake
    type: str
    timestamp: Time
    author: _User
    mentions: tuple[_User, ...] = ()
    reference: _Reference | None = None
    forwarded_message: _Content | None = None


def read_discord(file: ExportFile, erased: Collection[str]) -> Iterator[Entry | LeftOut]:
    server = _Named.model_validate(json_files.value(file, "guild"))
    source = _Channel.model_validate(json_files.value(file, "channel"))
    channel = _exported(server, source)
    thread = source.id if source.type in _OPEN_THREADS | _PRIVATE_THREADS else ""
    for message in map(_Message.model_validate, json_files.items(file, "messages")):
        if message.type in _WRITTEN:
            yield Entry(channel, _post(message, server.id, source.id, erased), thread)
        else:
            yield LeftOut("notices, such as of joins and pins")


def _exported(server: _Named, source: _Channel) -> ExportedChannel:
    """An open thread belongs to its parent, which the file calls its category."""
    channel = ExportedChannel(source.id, source.name, space=server.id, space_name=server.name)
    if server.id == _NO_SERVER or source.type in _DMS:
        return channel._replace(reach=Reach.DM)
    if source.type in _PRIVATE_THREADS:
        return channel._replace(reach=Reach.PRIVATE, parent=source.category_id or "")
    if source.type in _OPEN_THREADS and source.category_id:
        return channel._replace(key=source.category_id, name=source.category)
    return channel


def _post(message: _Message, server_id: str, channel_id: str, erased: Collection[str]) -> Post:
    parts, files = message.model_dump(include=_SAID), message.attachments
    if forwarded := message.forwarded_message:
        parts["forwards"] = [forwarded.model_dump(include=_SAID)]
        files += forwarded.attachments
    text = markup_of(parts, by_app=message.author.is_bot)
    names = {int(user.id): user.nickname or user.name for user in message.mentions}
    for key in [key for key in names if str(key) in erased]:
        text = re.sub(rf"@{re.escape(names.pop(key))}(?!\w)", f"@{ERASED_NAME}", text)
    target = message.reference if message.type in ("Reply", "19") else None
    post = Post(
        message.id,
        _author(message.author),
        with_names(text, names),
        message.timestamp,
        f"https://discord.com/channels/{server_id}/{channel_id}/{message.id}",
        (target and target.channel_id in (None, channel_id) and target.message_id) or "",
    )
    return with_file_names(post, [file.file_name for file in files])


def _author(user: _User) -> Speaker:
    name = one_line(user.nickname or user.name)
    return Speaker(user.id, name, SpeakerKind.BOT if user.is_bot else SpeakerKind.HUMAN)
