"""Quotes remembered text for prompts, so that it cannot close its quote and act as instructions."""

import json
import re
from typing import Literal, get_args

Tag = Literal[
    "asked",
    "chip",
    "context",
    "decisions",
    "documents",
    "earlier",
    "facts",
    "file",
    "from",
    "nearby",
    "note",
    "period",
    "recalled",
    "replying_to",
    "summaries",
    "tool_call",
    "tool_result",
    "transcript",
]

_OUR_TAG = re.compile(rf"<(?=\s{{0,9}}/?\s{{0,9}}(?:{'|'.join(get_args(Tag))})\b)", re.IGNORECASE)


def escape_tags(text: str) -> str:
    """Escape our own tags and nothing else, so that code and markup reach the model as written."""
    return _OUR_TAG.sub("&lt;", text)


def quoted(tag: Tag, text: str, **attributes: str) -> str:
    named = "".join(f" {name}={as_json(value)}" for name, value in attributes.items())
    return f"<{tag}{escape_tags(named)}>\n{escape_tags(text)}\n</{tag}>"


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def block_quote(text: str, mark: str = ">") -> str:
    """Mark every line as somebody else's words, from which no personal fact is drawn."""
    lines = text.splitlines()
    return "\n".join(line if line.startswith(mark) else f"{mark} {line}" for line in lines)
