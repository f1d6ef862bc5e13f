"""Who has spoken on a shelf, and what they are called."""

from collections import Counter

from bot.recall.words import fold, split

NOBODY = 0
"""The speaker of a summary."""
BOT = -1

_START_LETTERS = 3


class Speakers:
    """Finds people by any part of a name under which they wrote."""

    def __init__(self) -> None:
        self._messages: Counter[int] = Counter()
        self._names: dict[int, set[str]] = {}
        self.by_start: dict[str, set[tuple[str, int]]] = {}

    def __contains__(self, person_id: int) -> bool:
        return person_id in self._messages

    def add(self, person_id: int, name: str) -> None:
        """Count one more message of a person's."""
        self._messages[person_id] += 1
        names = self._names.setdefault(person_id, set())
        if name not in names:
            names.add(name)
            for part in _parts(name):
                self.by_start.setdefault(part[:_START_LETTERS], set()).add((part, person_id))

    def remove(self, person_id: int) -> None:
        """Count one message fewer. Their names go with the last."""
        self._messages[person_id] -= 1
        if self._messages[person_id] > 0:
            return
        del self._messages[person_id]
        for part in {part for name in self._names.pop(person_id, ()) for part in _parts(name)}:
            start = part[:_START_LETTERS]
            self.by_start[start].remove((part, person_id))
            if not self.by_start[start]:
                del self.by_start[start]

    def called(self, word: str, *, loosely: bool = False) -> set[int]:
        """Return who goes by a folded word. Loosely, "sam" and "samantha" are each other."""
        known = self.by_start.get(word[:_START_LETTERS], ())
        exact = {person for part, person in known if part == word}
        if exact or not loosely:
            return exact
        return {person for part, person in known if part.startswith(word) or word.startswith(part)}


def _parts(name: str) -> list[str]:
    return [part for part in split(fold(name)) if len(part) > 1 and not part.isdecimal()]
