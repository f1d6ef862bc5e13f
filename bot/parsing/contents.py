"""What parsing is asked for, what it returns, and its limits."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

BYTES_LIMIT = 50 * 2**20
CHARACTERS_LIMIT = 8_000_000
PAGES_LIMIT = 2000
SECONDS_LIMIT = 120
MEMORY_LIMIT = 2**30

UNSUPPORTED = (
    "It is not a PDF, a Word file (.docx), a spreadsheet, a web page or a text file. "
    "Save it as one of those."
)
LOCKED = "It is locked with a password. Send a copy that has none."
DAMAGED = "It is damaged or incomplete. Check that it opens, and send it again."


class Section(NamedTuple):
    """Some text, and where it is in its file: a page, a heading, or some rows or lines."""

    label: str
    text: str


@dataclass(frozen=True, slots=True)
class ParseOptions:
    """How to read one file."""

    encoding: str = ""
    """For a text file, in place of the detected one."""
    enough: int = 0
    """Stop after this many characters. With 0, read it all, or refuse a file that is too long."""
    native_pages: int = 0
    """Return no sections for a PDF of up to this many pages, which the model can read itself."""
    seconds: float = SECONDS_LIMIT
    memory_bytes: int = MEMORY_LIMIT


@dataclass(frozen=True, slots=True)
class Contents:
    """A file's text, in sections that are each short enough for a prompt."""

    sections: Sequence[Section] = field(repr=False)
    pages_without_text: int = 0
    guessed_encoding: str = ""

    @property
    def text(self) -> str:
        """All of it, with each label on a line before its sections."""
        labels = ["", *(section.label for section in self.sections)]
        return "\n\n".join(
            text if label == before else f"({label})\n{text}"
            for before, (label, text) in zip(labels, self.sections, strict=False)
        )
