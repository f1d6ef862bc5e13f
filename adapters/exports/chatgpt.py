"""Reads ChatGPT's conversations. Each is a tree, of which one branch was on the screen."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pydantic import AliasChoices, Field

from adapters.exports import json_files
from adapters.exports.fields import Id, Record, Text, Time
from adapters.exports.files import ExportFile
from adapters.exports.personal import OTHER_BRANCHES, OWNER, assistant, branch_to, in_order
from bot.events import Post
from bot.importing.contents import Entry, ExportedChannel, LeftOut

_AUTHORS = {"user": OWNER, "assistant": assistant("ChatGPT")}
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]")


class _Author(Record):
    role: str


class _Content(Record):
    content_type: str = "text"
    parts: list[Any] | None = None


class _Message(Record):
    author: _Author
    content: _Content
    create_time: Time | None = None
    recipient: str | None = None
    metadata: dict[str, Any] | None = None


class _Node(Record):
    parent: str | None = None
    message: _Message | None = None


class _Conversation(Record):
    id: Id | None = Field(None, validation_alias=AliasChoices("conversation_id", "id"))
    title: Text = ""
    create_time: Time
    mapping: dict[Id, _Node]
    current_node: str | None = None
    is_do_not_remember: bool | None = None


def read_chatgpt(file: ExportFile) -> Iterator[Entry | LeftOut]:
    for chat in map(_Conversation.model_validate, json_files.records(file)):
        said = {key: node.message for key, node in chat.mapping.items() if node.message}
        if chat.is_do_not_remember:
            yield LeftOut("in chats that ChatGPT was told not to remember", len(said))
            continue
        leaf = chat.current_node if chat.current_node in chat.mapping else _newest(said)
        parents = {key: node.parent for key, node in chat.mapping.items()}
        shown = [key for key in branch_to(leaf, parents) if key in said]
        yield LeftOut(OTHER_BRANCHES, len(said) - len(shown))
        channel = ExportedChannel(f"chatgpt:{chat.id or chat.create_time}", chat.title)
        yield from in_order(channel, (_post(key, said[key], chat.create_time) for key in shown))


def _newest(said: dict[str, _Message]) -> str | None:
    times = {key: message.create_time for key, message in said.items() if message.create_time}
    return max(reversed(times), key=times.__getitem__) if times else next(reversed(said), None)


def _post(key: str, message: _Message, started_at: datetime) -> Post | LeftOut:
    is_shown = (
        message.author.role in _AUTHORS
        and message.recipient in (None, "all")
        and message.content.content_type in ("text", "multimodal_text")
        and not (message.metadata or {}).get("is_visually_hidden_from_conversation")
    )
    if not is_shown:
        return LeftOut("hidden instructions, thoughts and tool calls")
    text = _CITATION.sub("", "\n".join(filter(None, map(_words, message.content.parts or ()))))
    return Post(key, _AUTHORS[message.author.role], text, message.create_time or started_at)


def _words(part: Any) -> str:
    """A part is text, a picture, or the transcript of something spoken."""
    words = part.get("text") if isinstance(part, dict) else part
    return words if isinstance(words, str) else ""
