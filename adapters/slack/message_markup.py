"""Collects all the words of a Slack message: its text, its blocks and its attachments."""

from collections.abc import Iterable

from adapters.slack.api import Json

_TEXT_BLOCKS = frozenset({"header", "section", "markdown"})
_TOKENS = {"user": "<@{user_id}>", "channel": "<#{channel_id}>", "broadcast": "<!{range}>"}


def markup_of(message: Json) -> str:
    """Return everything that a message says, as Slack markup. Link previews are left out."""
    text, blocks = message.get("text") or "", message.get("blocks") or ()
    # The text is a copy of the `rich_text` blocks, and often of an app's other blocks too.
    blocks = [block for block in blocks if not text or block.get("type") != "rich_text"]
    if not blocks and not message.get("attachments"):
        return text
    shown = _lines(map(_block, blocks))
    attached = _lines(map(_attachment, message.get("attachments") or ()))
    return _lines(["" if text in shown else text, shown, "" if attached == text else attached])


def _attachment(part: Json) -> str:
    if part.get("is_share"):
        forwarded = f"{part.get('author_name') or ''}: {part.get('text') or ''}"
        # Every line is quoted, or the later ones would read as the forwarder's own words.
        return _lines(f"&gt; {line}" for line in forwarded.splitlines())
    if part.get("from_url") or part.get("original_url") or part.get("is_app_unfurl"):
        return ""
    fields = [
        ": ".join(str(field[key]) for key in ("title", "value") if field.get(key))
        for field in part.get("fields") or ()
    ]
    opening = [part.get(key) or "" for key in ("pretext", "author_name", "title", "text")]
    words = _lines([*opening, *fields, *map(_block, part.get("blocks") or ())])
    return words or part.get("fallback") or ""


def _block(block: Json) -> str:
    kind = block.get("type")
    if kind in _TEXT_BLOCKS:
        return _lines(map(_text, [block.get("text"), *(block.get("fields") or ())]))
    if kind == "context":
        return " ".join(filter(None, map(_text, block.get("elements") or ())))
    if kind == "table":
        rows = block.get("rows") or ()
        return _lines(" | ".join(_rich_text(cell or {}) for cell in row) for row in rows)
    return _rich_text(block) if kind == "rich_text" else ""


def _text(value: Json | str | None) -> str:
    """Return the words of a text object, or of a plain string."""
    return (value.get("text") if isinstance(value, dict) else value) or ""


def _rich_text(element: Json) -> str:
    kind = element.get("type", "")
    if "elements" in element:
        separator = "\n" if kind in ("rich_text", "rich_text_list") else ""
        return separator.join(map(_rich_text, element["elements"] or ()))
    if kind in _TOKENS:
        return _TOKENS[kind].format_map({"user_id": "", "channel_id": "", "range": ""} | element)
    if kind == "emoji":
        return f":{element.get('name', '')}:"
    words = _escaped(str(element.get("text", element.get("value", ""))))
    return f"<{_escaped(element.get('url', ''))}|{words}>" if kind == "link" else words


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _lines(parts: Iterable[str]) -> str:
    return "\n".join(filter(None, parts))
