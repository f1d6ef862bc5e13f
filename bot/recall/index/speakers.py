"""Tracks the speakers in a segment, and their names."""

from typing import TypeVar

from bot.recall.index.row_lists import RowLists
from bot.records import Memory, Message
from bot.text.words import fold, split

T = TypeVar("T")

NOBODY = 0
"""The speaker of a summary."""
BOT = -1

_PREFIX_LETTERS = 3


class Speakers:
    """Finds people by any part of a name under which they wrote."""

    def __init__(self) -> None:
        self.rows_by = RowLists()
        self._names: dict[int, set[str]] = {}
        self.by_name: dict[str, set[int]] = {}
        self.by_start: dict[str, set[str]] = {}

    def __contains__(self, person_id: int) -> bool:
        return person_id in self._names

    def add(self, row: int, item: Message | Memory) -> None:
        """Record the newest row, if it is a person's message or note."""
        if (person_id := item.person_id) is None:
            return
        self.rows_by.add([person_id], [row])
        self.add_name(person_id, item.author if isinstance(item, Message) else "")

    def add_name(self, person_id: int, name: str) -> None:
        if name not in self._names.get(person_id, ()):
            self._names.setdefault(person_id, set()).add(name)
            for part in _parts(name):
                self.by_name.setdefault(part, set()).add(person_id)
                self.by_start.setdefault(part[:_PREFIX_LETTERS], set()).add(part)

    def remove(self, row: int, person_id: int) -> None:
        """Remove a speaker's row, and their names if it was the last."""
        self.rows_by.remove(person_id, row)
        if self.rows_by.count(person_id):
            return
        for part in {part for name in self._names.pop(person_id, ()) for part in _parts(name)}:
            _discard(self.by_name, part, person_id)
            if part not in self.by_name:
                _discard(self.by_start, part[:_PREFIX_LETTERS], part)

    def names_of(self, person_id: int) -> list[list[str]]:
        """Return the parts of each name under which a person wrote."""
        return [_parts(name) for name in self._names.get(person_id, ())]

    def called(self, word: str, *, loosely: bool = False) -> set[int]:
        """Return the people with this folded name. With `loosely`, "sam" matches "samantha"."""
        if word in self.by_name or not loosely:
            return self.by_name.get(word, set())
        near = self.by_start.get(word[:_PREFIX_LETTERS], ())
        parts = [part for part in near if part.startswith(word) or word.startswith(part)]
        return {person for part in parts for person in self.by_name[part]}


def _discard(sets: dict[str, set[T]], key: str, member: T) -> None:
    sets[key].discard(member)
    if not sets[key]:
        del sets[key]


def _parts(name: str) -> list[str]:
    return [part for part in split(fold(name)) if len(part) > 1 and not part.isdecimal()]
