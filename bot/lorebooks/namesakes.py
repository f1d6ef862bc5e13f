"""Tells a new version of a book from another book of the same name.

Many books are simply called "Lorebook". Taking one for another would overwrite its chips, so in
doubt both are kept.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from bot.lorebooks.book import BOOK_NAME_LIMIT, Book
from bot.records import Chip
from bot.text.cleaning import folded, one_line

_CARD = "card:"


def origin_of(book: Book, file_stem: str) -> str:
    """Return what a book comes from: a character, or else a file."""
    source = f"{_CARD}{book.character.name}" if book.character else f"file:{file_stem}"
    return folded(one_line(source[:200]))


class Namesakes:
    """The books that a space has, and what each came from."""

    def __init__(self, chips: Sequence[Chip], origins: Mapping[str, str]) -> None:
        self._books = _by_book(chips)
        self._titles = {folded(title): title for title in self._books}
        self._origins = origins

    def placed(self, book: Book, origin: str) -> tuple[Book, dict[str, str]]:
        """Return a book under a name that overwrites no other, and each name that had to change."""
        chips = [entry.chip for entry in book.entries]
        if not book.is_ours:
            name = self._name_for(book.name, chips, origin)
            return replace(book, name=name), {book.name: name} if name != book.name else {}
        parts = _by_book(chips)
        names = {title: self._name_for(title, part, "") for title, part in parts.items()}
        renamed = {title: name for title, name in names.items() if name != title}
        entries = [
            replace(entry, chip=replace(entry.chip, book=renamed[entry.chip.book]))
            if entry.chip.book in renamed
            else entry
            for entry in book.entries
        ]
        return replace(book, entries=entries), renamed

    def _name_for(self, wanted: str, chips: Sequence[Chip], origin: str) -> str:
        """Return the book that these chips update, or else the first free name."""
        taken = [title for title in self._titles.values() if _is_numbered(title, wanted)]
        taken.sort(key=lambda title: (self._origins.get(title) != origin, title))
        same = (title for title in taken if self._is_same(title, chips, origin))
        free = (name for name in _numbered(wanted) if folded(name) not in self._titles)
        return next(same, "") or next(free)

    def _is_same(self, title: str, chips: Sequence[Chip], origin: str) -> bool:
        known, old = self._origins.get(title, ""), self._books[title]
        if known.startswith(_CARD) and origin.startswith(_CARD):
            return known == origin
        names = {folded(chip.entry or chip.name) for chip in old}
        contents = {chip.content for chip in old}
        kept = sum(chip.content in contents for chip in chips)
        matched = sum(
            chip.content in contents or folded(chip.entry or chip.name) in names for chip in chips
        )
        # A file of the same name may have had every text rewritten. Another must share some.
        same_file = not origin.startswith(_CARD) and (known == origin or not (known and origin))
        if same_file:
            return bool(kept) or not matched or 2 * matched > min(len(old), len(chips))
        return bool(kept) and 2 * matched >= min(len(old), len(chips))


def _by_book(chips: Sequence[Chip]) -> dict[str, list[Chip]]:
    books: dict[str, list[Chip]] = defaultdict(list)
    for chip in chips:
        if chip.book:
            books[chip.book].append(chip)
    return books


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{_stem(name)} ({number})" for number in count(2))


def _is_numbered(title: str, name: str) -> bool:
    stem, _, number = title.removesuffix(")").rpartition(" (")
    copy = number.isdecimal() and folded(stem) == folded(_stem(name))
    return copy or folded(title) == folded(name)


def _stem(name: str) -> str:
    return name[: BOOK_NAME_LIMIT - len(" (9999)")].rstrip()
