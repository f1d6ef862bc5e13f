"""Cleans and formats text for storage and display."""

import re
import unicodedata

# PostgreSQL rejects NUL, and no engine takes half of a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_MARKUP = re.compile(r"[\\*`~|\[\]<>]|(?<![^\W_])_|_(?![^\W_])|^[#+-]|&(?=#?\w+;)", re.MULTILINE)
_CODE = re.compile(r"(?<!`)(`/?\w[\w =…\[\]-]*`)")


def storable(text: str) -> str:
    return _UNSTORABLE.sub("", text).replace("\r\n", "\n").strip()


def one_line(text: str) -> str:
    return " ".join(storable(text).split())


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(limit - 1, 0)].rstrip() + "…"


def escape_markdown(text: str) -> str:
    """Escape text so that Markdown shows it as it is."""
    return _MARKUP.sub(r"\\\g<0>", text)


def escape_error(message: str) -> str:
    """Escape an error, which may quote somebody. The commands and names in it stay code."""
    parts = _CODE.split(message)
    return "".join(part if at % 2 else escape_markdown(part) for at, part in enumerate(parts))


def excerpt(text: str, limit: int = 160) -> str:
    """Return the start of somebody's text as one line of Markdown."""
    return escape_markdown(shortened(one_line(text), limit))


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listed(parts: list[str]) -> str:
    """Join as a sentence does: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def listed_up_to(limit: int, parts: list[str]) -> str:
    """Join the first few parts, and count the rest: "a, b and 3 more"."""
    more = len(parts) - limit
    return listed([*parts[:limit], f"{more:,} more"] if more > 0 else parts)


def folded(name: str) -> str:
    """Normalize a name for comparison."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
