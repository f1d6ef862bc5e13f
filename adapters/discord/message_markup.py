"""Collects all the words of a Discord message, from Discord's JSON or an export's.

Embeds, components and forwards become block quotes, since a person cannot type them.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from bot.text.quoting import block_quote

Json = Mapping[str, Any]


def markup_of(message: Json, *, by_app: bool) -> str:
    """Return everything that a message says, with its mentions as ids, but no link previews."""
    content = message["content"]
    embeds = [embed for embed in message["embeds"] if not _is_preview(embed, content, by_app)]
    cards = _lines([*map(_embed, embeds), *map(_component, message.get("components", ()))])
    return _lines(
        [
            content,
            _poll(message["poll"]) if message.get("poll") else "",
            block_quote(cards),
            *(f"[sticker: {sticker['name']}]" for sticker in message["stickers"]),
            *map(_forward, message.get("forwards", ())),
        ]
    )


def _is_preview(embed: Json, content: str, by_app: bool) -> bool:
    """Some previews have the type of an app's own card, and an export gives no type."""
    kind, url = embed.get("type"), embed.get("url")
    if kind not in (None, "rich"):
        return True
    return bool(url) and (not by_app or (kind is None and str(url) in content))


def _embed(embed: Json) -> str:
    title, url = embed.get("title"), embed.get("url")
    return _lines(
        [
            (embed.get("author") or {}).get("name"),
            f"{title} ({url})" if title and url else title,
            embed.get("description"),
            *(f"{field['name']}: {field['value']}" for field in embed.get("fields", ())),
            (embed.get("footer") or {}).get("text"),
        ]
    )


def _component(component: Json) -> str:
    """Return the text displays in a layout. Buttons and menus say nothing."""
    return _lines([component.get("content"), *map(_component, component.get("components", ()))])


def _poll(poll: Json) -> str:
    return _lines([f"[poll: {poll['question']}]", *(f"- {text}" for text in poll["answers"])])


def _forward(original: Json) -> str:
    # A forward does not name its author, but a message with no link has no previews.
    said = markup_of(original, by_app="://" not in original["content"])
    return _lines(["[forwarded message]", block_quote(said)])


def _lines(parts: Iterable[str | None]) -> str:
    return "\n".join(filter(None, parts))
