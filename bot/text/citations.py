"""Turns the ids that a model writes, such as [m123], into numbered links as it streams."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote

from bot.text.code_spans import CodeSpans

_ID = r"[a-z]\d{1,15}"
_TOKEN = re.compile(rf"(?P<ticks>`+)|\n|(?P<space> ?)\[(?P<ids>{_ID}(?: ?[,;] ?{_ID}){{0,9}})\]")
_UNFINISHED = re.compile(r"(?: ?\[[a-z0-9,; ]{0,180}| |`+)\Z")
_LINK = re.compile(r" ?\[\[[\w.-]+\]\]\(<[^<>\s]*>\)")
_SAFE_URL = re.compile(r"https?://[^\s<>]+")
_WEB_URL = re.compile(r"https?://(?:www\.)?([a-z\d.-]{1,253})(?::\d+)?(?:[/?#].*)?", re.A | re.I)
_MAX_URL_CHARACTERS = 500


class Citation(NamedTuple):
    """Where something was said."""

    id: str
    link: str
    place: str
    """Markdown that names the place and date, for when there is no link."""
    names_place: bool = False
    """Show the place even beside a link, which cannot lead to a document's page."""


@dataclass(slots=True)
class CitationWriter:
    """Rewrites one reply. An id that `find` does not know is dropped, and code is left alone."""

    find: Callable[[str], Citation | None]
    cited: list[Citation] = field(default_factory=list)
    source_path: str = ""
    """If set, each link is this path and the item's id."""
    _numbers: dict[str, int] = field(default_factory=dict)
    _just_written: set[str] = field(default_factory=set)
    _waiting: str = ""
    _last: str = ""
    _code: CodeSpans = field(default_factory=CodeSpans)

    def feed(self, piece: str) -> str:
        """Return what can be shown now. Text that may be the start of an id waits."""
        text = self._waiting + piece
        unfinished = _UNFINISHED.search(text, max(len(text) - 200, 0))
        ready = unfinished.start() if unfinished else len(text)
        self._waiting = text[ready:]
        return self._rewritten(text[:ready])

    def finish(self) -> str:
        text, self._waiting = self._waiting, ""
        return self._rewritten(text)

    def write(self, citation: Citation) -> str:
        if citation not in self.cited:
            self.cited.append(citation)
        if self.source_path:
            citation = citation._replace(link=f"{self.source_path}/{citation.id}")
        elif not _SAFE_URL.fullmatch(citation.link):
            return f"({citation.place})"
        number = self._numbers.setdefault(citation.link, len(self._numbers) + 1)
        return f"({citation.place}) " * citation.names_place + f"[[{number}]](<{citation.link}>)"

    def number_of(self, citation: Citation) -> int | None:
        """Return the number that a citation was written with, if it has a link."""
        return self._numbers.get(citation.link)

    def _rewritten(self, text: str) -> str:
        rewritten = _TOKEN.sub(self._replacement, text)
        self._last = text[-1:] or self._last
        return rewritten

    def _replacement(self, token: re.Match[str]) -> str:
        if not token["ids"]:
            self._code.follow(len(token["ticks"] or ""))
            return token[0]
        found = [self.find(item_id) for item_id in re.findall(_ID, token["ids"])]
        before = token.string[token.start() - 1] if token.start() else self._last
        is_index = not token["space"] and before.isascii() and before.isalnum() and not any(found)
        if self._code.inside or is_index:
            return token[0]
        # Two items can have one link, as a decision and its message do.
        written = dict.fromkeys(self.write(citation) for citation in found if citation)
        repeats = self._just_written if before == "]" else set()
        self._just_written = repeats | written.keys()
        return "".join(f" {text}" for text in written if text not in repeats)


def web_link(url: str) -> str:
    """Return a link that names a web page's site, or nothing if the address is not safe to show."""
    escaped = quote(url, safe=":/?#@&=+,;%", errors="replace")
    if not (address := _WEB_URL.fullmatch(escaped)):
        return ""
    # A longer link may not fit in one chat message.
    target = escaped if len(escaped) <= _MAX_URL_CHARACTERS else escaped[: address.end(1)]
    return f" [[{address[1]}]](<{target}>)"


def without_citations(reply: str) -> str:
    """Remove a stored reply's source links, which a model would imitate."""
    return _LINK.sub("", reply) if "[[" in reply else reply
