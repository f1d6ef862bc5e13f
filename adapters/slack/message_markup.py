"""Collects all the words of a Slack message: its text, its blocks and its attachments.

What the author did not write, such as a forward or an app's card, becomes a block quote.
"""

import re
from collections.abc import Iterable
from html import escape

from adapters.slack.api import Json
from bot.text.quoting import block_quote

_WORDS = re.compile(r"[^\W_]+")
_BLOCK_TEXTS = ("title", "subtitle", "text", "body", "description", "subtext", "caption")
_TOKENS = {
    "user": "<@{user_id}>",
    "channel": "<#{channel_id}>",
    "broadcast": "<!{range}>",
    "usergroup": "<!subteam>",
}


def markup_of(message: Json) -> str:
    """Return everything that a message says, as Slack markup. Link previews are left out."""
    own = own_markup(message)
    is_typed = "user" in message and "bot_id" not in message
    attached = (_attachment(part, is_typed) for part in message.get("attachments") or ())
    return _lines([own, *(part for part in attached if part != _quoted(own))])


def own_markup(message: Json) -> str:
    """Return a message's text and blocks. Only a mention in these is the author's."""
    text = message.get("text") or ""
    blocks = (block for block in message.get("blocks") or () if not _repeats_text(block, message))
    shown = _lines(map(_block, blocks))
    return _lines(["" if text in shown else text, shown])


def files_of(message: Json) -> list[Json]:
    """Return a message's files, and those of the messages that it forwards."""
    own = message.get("files") or ([message["file"]] if message.get("file") else [])
    forwards = (part for part in message.get("attachments") or () if part.get("is_share"))
    return [*own, *(file for part in forwards for file in files_of(part))]


def _repeats_text(block: Json, message: Json) -> bool:
    """A typed message's text is a copy of its `rich_text`. An app's may be only a headline."""
    if block.get("type") != "rich_text" or not message.get("text"):
        return False
    said = set(_WORDS.findall(message["text"])) if message.get("bot_id") else None
    return said is None or said.issuperset(_WORDS.findall(_block(block)))


def _attachment(part: Json, is_typed: bool) -> str:
    if part.get("is_share"):
        return _forward(part)
    if part.get("from_url") or part.get("original_url") or part.get("is_app_unfurl"):
        return ""
    if is_typed:  # A person can only paste a table here. The rest are previews.
        blocks = part.get("blocks") or ()
        return _lines(_block(block) for block in blocks if "rows" in block)
    return _quoted(_card(part))


def _card(part: Json) -> str:
    title, link = part.get("title") or "", part.get("title_link")
    fields = [
        ": ".join(str(field[key]) for key in ("title", "value") if field.get(key))
        for field in part.get("fields") or ()
    ]
    blocks = part.get("blocks") or ()
    words = _lines(
        [
            part.get("pretext") or "",
            part.get("author_name") or "",
            f"{title} ({link})" if title and link else title,
            part.get("text") or "",
            *fields,
            *map(_block, blocks),
        ]
    )
    return _lines([words or part.get("fallback") or "", part.get("footer") or ""])


def _forward(part: Json) -> str:
    originals = [entry.get("message") or {} for entry in part.get("message_blocks") or ()]
    said = markup_of({**part, **(originals[0] if originals else {})}) or part.get("fallback") or ""
    return _quoted(f"{part.get('author_name') or 'someone'}: {said}")


def _block(block: Json) -> str:
    kind = block.get("type")
    if kind == "rich_text":
        return _rich_text(block)
    if kind == "context":
        return " ".join(filter(None, map(_text, block.get("elements") or ())))
    if kind in ("actions", "context_actions", "input"):
        return ""
    texts = [*map(block.get, _BLOCK_TEXTS), *(block.get("fields") or ())]
    rows = [" | ".join(_rich_text(cell or {}) for cell in row) for row in block.get("rows") or ()]
    inner = [*(block.get("child_blocks") or ()), *(block.get("elements") or ())]
    return _lines([*map(_text, texts), *rows, *map(_block, inner)])


def _text(value: Json | str | None) -> str:
    """Return the words of a text object, or of a plain string."""
    return (value.get("text") if isinstance(value, dict) else value) or ""


def _rich_text(element: Json) -> str:
    kind = element.get("type", "")
    if "elements" in element:
        separator = "\n" if kind in ("rich_text", "rich_text_list") else ""
        inner = separator.join(map(_rich_text, element["elements"] or ()))
        if kind == "rich_text_preformatted":
            return f"```{inner}```"
        return _quoted(inner) if kind == "rich_text_quote" else inner
    if kind in _TOKENS:
        return _TOKENS[kind].format_map({"user_id": "", "channel_id": "", "range": ""} | element)
    if kind == "emoji":
        return f":{element.get('name', '')}:"
    shown = next((element[key] for key in ("text", "value", "fallback") if key in element), "")
    words = escape(str(shown), quote=False)
    return f"<{escape(element.get('url', ''), quote=False)}|{words}>" if kind == "link" else words


def _quoted(markup: str) -> str:
    return block_quote(markup, "&gt;")


def _lines(parts: Iterable[str]) -> str:
    return "\n".join(filter(None, parts))
