"""A parsed lorebook in any format, with its limits and common errors."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.errors import InputError
from bot.records import Chip

BYTES_LIMIT = 32 * 1024**2
"""Applies to a file, and separately to its unpacked contents."""
ENTRIES_LIMIT = 20_000
"""Applies to a file, and to a space's total after an import."""
KEYWORDS_LIMIT = 200_000
BOOK_NAME_LIMIT = 60

FORMATS = (
    "I read SillyTavern World Info, character cards (JSON, PNG or CHARX), NovelAI, Agnai and "
    "RisuAI books, Wellkept's own export, and CSV or TSV."
)


@dataclass(slots=True)
class Entry:
    """A chip being imported, and the changes made to it."""

    chip: Chip
    where: str
    """Such as "entry 3" or "line 7", for one that has no name."""
    changes: list[str] = field(default_factory=list)
    skip_reason: str = ""

    @property
    def label(self) -> str:
        return self.chip.name or self.where


@dataclass(frozen=True, slots=True)
class Character:
    """The parts of a card that make a persona."""

    name: str
    system_prompt: str
    description: str
    personality: str
    scenario: str
    last_instructions: str
    dialogue: str
    greeting: str


@dataclass(frozen=True, slots=True)
class Book:
    """The contents of a lorebook file."""

    format: str
    entries: Sequence[Entry]
    name: str = ""
    character: Character | None = None
    is_ours: bool = False
    """True for Wellkept's own export, whose entries have their own channels and books."""
    guessed_encoding: str = ""


def check_count(entries: int) -> None:
    if entries > ENTRIES_LIMIT:
        raise InputError(f"The file has more than {ENTRIES_LIMIT:,} entries. Split it.")


def too_large(what: str = "The file") -> InputError:
    return InputError(
        f"{what} is larger than {BYTES_LIMIT // 1024**2} MB. "
        "Export the lorebook alone, as JSON, or split it."
    )


def cut_short(what: str = "The file") -> InputError:
    return InputError(f"{what} is cut short. Export or download it again.")


def no_lorebook(why: str) -> InputError:
    return InputError(f"The file is not a lorebook: {why}. {FORMATS}")
