"""Separates prose from fenced code, in Markdown that may be incomplete."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_OPENING = re.compile(
    r"(?P<lead>[ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?)"
    r"(?P<marker>`{3,}(?=[^`]*$)|~{3,})(?P<info>.*)"
)
_LANGUAGE = re.compile(r"[\w+#.-]{1,20}")


@dataclass(frozen=True, slots=True)
class Code:
    """A fenced block. `lead` is the indentation or bullet before its opening marker."""

    lead: str
    marker: str
    info: str
    lines: tuple[str, ...]

    @property
    def language(self) -> str:
        """The text after the opening marker, if that is just the name of a language."""
        return self.info.strip() if _LANGUAGE.fullmatch(self.info.strip()) else ""

    def __str__(self) -> str:
        indent = " " * len(self.lead)
        return "\n".join([self.lead + self.marker + self.info, *self.lines, indent + self.marker])


def opens_fence(line: str) -> bool:
    return _OPENING.fullmatch(line) is not None


def closes_fence(line: str, marker: str) -> bool:
    """Return whether a line would end the code block that `marker` opened."""
    return line.strip().startswith(marker) and not line.strip().strip(marker[0])


def blocks(markdown: str) -> Iterator[str | Code]:
    """Yield prose and code in turn, to be joined by line breaks. An unclosed fence is closed."""
    prose: list[str] = []
    lines = iter(markdown.replace("\r\n", "\n").split("\n"))
    for line in lines:
        if opening := _OPENING.fullmatch(line):
            if prose:
                yield "\n".join(prose)
                prose = []
            lead, marker, info = opening.groups()
            yield Code(lead, marker, info, tuple(_until_closed(lines, marker)))
        else:
            prose.append(line)
    if prose:
        yield "\n".join(prose)


def _until_closed(lines: Iterator[str], marker: str) -> Iterator[str]:
    for line in lines:
        if closes_fence(line, marker):
            return
        yield line
