"""Converts Slack's incoming markup to the plain text that its author saw."""

import re
from collections.abc import Mapping

_TOKEN = re.compile(
    r"<(?P<target>(?:[@#][A-Z0-9]|![a-z]|(?:https?|mailto|tel|ftp|slack):)[^<>|]*)"
    r"(?:\|(?P<label>[^<>]*))?>"
)
_USER = re.compile(r"<@([A-Z0-9]+)(?:\|[^<>]*)?>")
_CHANNEL_WITHOUT_NAME = re.compile(r"<#([A-Z0-9]+)\|?>")
_CHANNEL = re.compile(r"<#([A-Z0-9]+)(?:\|[^<>]*)?>")
_CHANNELS_ARGUMENT = re.compile(r"""\bchannels=(?:["“'‘][^"”'’]*|\S*)""")
_GROUP = re.compile(r"<!(?:here|channel|everyone|subteam)\b")
_ENTITY = re.compile("&(amp|lt|gt);")
_CHARACTERS = {"amp": "&", "lt": "<", "gt": ">"}


def users_mentioned(markup: str) -> list[str]:
    return list(dict.fromkeys(_USER.findall(markup)))


def channels_unnamed(markup: str) -> list[str]:
    return list(dict.fromkeys(_CHANNEL_WITHOUT_NAME.findall(markup)))


def mentions_group(markup: str) -> bool:
    """Return whether the text mentions everyone, or a user group."""
    return _GROUP.search(markup) is not None


def without_opening_mention(markup: str, user: str) -> str:
    return re.sub(rf"^\s*<@{re.escape(user)}(?:\|[^<>]*)?>[:,]?\s*", "", markup)


def with_channel_ids(command: str) -> str:
    """Escape the mentions in a command's `channels` argument, so that they reach it as ids."""
    return _CHANNELS_ARGUMENT.sub(lambda given: _CHANNEL.sub(r"&lt;#\1&gt;", given[0]), command)


def plain_text(markup: str, names: Mapping[str, str]) -> str:
    """Put `names` in place of the ids of people and channels, and undo Slack's escaping."""
    if "<" not in markup and "&" not in markup:
        return markup
    pieces, position = [], 0
    for token in _TOKEN.finditer(markup):
        target, label = _unescaped(token["target"]), _unescaped(token["label"] or "")
        pieces += [_unescaped(markup[position : token.start()]), _shown(target, label, names)]
        position = token.end()
    return "".join(pieces) + _unescaped(markup[position:])


def _shown(target: str, label: str, names: Mapping[str, str]) -> str:
    sign, key = target[0], target[1:]
    if sign == "@":
        return "@" + (names.get(key) or label or "someone")
    if sign == "#":
        return "#" + (label or names.get(key) or "channel")
    if sign == "!":
        return label or "@" + key.partition("^")[0].replace("subteam", "group")
    # Slack turns a typed "example.com" into a link that is labelled with what was typed.
    if not label or label in (target, target.partition(":")[2].removeprefix("//")):
        return label or target
    return f"{label} ({target})"


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: _CHARACTERS[entity[1]], text)
