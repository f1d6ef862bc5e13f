"""Decides how a book's entries meet the chips that a space already has. It writes nothing.

An entry updates only a chip of its own book: the one from the entry of the same name or, if it was
renamed in the file, the one with its content or its keys. The files' own ids are no guide, as
every book counts from 0.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from bot.chips.pacing import paced
from bot.chips.validation import NAME_LIMIT
from bot.errors import InputError
from bot.lorebooks.book import ENTRIES_LIMIT, Book, Entry
from bot.lorebooks.report import ImportReport
from bot.records import Chip
from bot.text.cleaning import folded

_LIKENESSES: tuple[Callable[[Chip], Hashable], ...] = (
    lambda chip: (chip.entry, chip.name),
    lambda chip: folded(chip.entry or chip.name),
    lambda chip: chip.book and chip.content,
    lambda chip: chip.book and chip.keywords,
)


@dataclass(frozen=True, slots=True)
class ImportOptions:
    book: str = ""
    """The name to keep the chips under, in place of the book's own or the file's."""
    dry_run: bool = False
    persona: bool = False
    """Also make a persona of a character card."""
    prune: bool = False
    """Delete the book's chips that the file no longer has."""
    by_host: bool = False
    """Only the host may bring in global chips, or change one and leave it global."""
    make_global: bool = False


@dataclass(frozen=True, slots=True)
class Destination:
    space_id: int
    chips: Sequence[Chip]
    channels: Collection[str]
    budget: int


@dataclass(slots=True)
class Plan:
    report: ImportReport
    saves: list[Chip] = field(default_factory=list)
    deletes: list[int] = field(default_factory=list)


class ChipNames:
    """Hands out names that are not taken yet, by numbering."""

    def __init__(self, taken: Collection[str] = ()) -> None:
        self._taken = set(taken)
        self._tries: Counter[str] = Counter()

    def claim(self, wanted: str) -> str:
        name = wanted
        while (key := folded(name)) in self._taken:
            self._tries[wanted] += 1
            number = f" ({self._tries[wanted] + 1})"
            name = wanted[: NAME_LIMIT - len(number)].rstrip() + number
        self._taken.add(key)
        return name


class Merge:
    def __init__(self, book: Book, into: Destination, options: ImportOptions) -> None:
        self._book, self._into, self._options = book, into, options
        self._plan = Plan(ImportReport(book.name, book.format, options.dry_run))
        self._report = self._plan.report
        self._by_name = {folded(chip.name): chip for chip in paced(into.chips)}
        self._names = ChipNames(self._by_name)

    def plan(self) -> Plan:
        entries = list(self._placed())
        unclaimed = {chip.id: chip for chip in self._into.chips}
        earlier = _paired([entry.chip for entry in entries], unclaimed)
        for at, entry in enumerate(paced(entries)):
            self._take(entry, earlier.get(at))
        books = {entry.chip.book for entry in entries} - {""}
        for chip in paced(unclaimed.values()):
            if chip.book in books:
                self._leave(chip)
        growth = self._report.added - self._report.removed
        if growth > 0 and len(self._into.chips) + growth > ENTRIES_LIMIT:
            raise InputError(f"That would make over {ENTRIES_LIMIT:,} chips. Remove a book first.")
        return self._plan

    def _placed(self) -> Iterator[Entry]:
        """Yield the usable entries, each with its space, its book and its own name in that."""
        names = ChipNames()
        for entry in paced(self._book.entries):
            if entry.fault:
                self._report.skip(entry.fault, entry.label)
                continue
            chip = entry.chip
            book, key = chip.book, chip.entry
            if self._options.book or not self._book.is_ours:
                book, key = self._book.name, names.claim(chip.name)
            chip = replace(chip, space_id=self._into.space_id, book=book, entry=key)
            yield Entry(chip, entry.where, list(entry.changes))

    def _take(self, entry: Entry, old: Chip | None) -> None:
        twin = None if old else self._by_name.get(folded(entry.chip.name))
        if twin and twin.book != entry.chip.book and _says(twin) == _says(entry.chip):
            source = f'in the book "{twin.book}"' if twin.book else "made by hand"
            self._report.skip(f"the same chip is already here, {source}", entry.label)
            return
        chip = self._marked(self._named(entry, old), old, entry.changes)
        if chip == old:
            self._report.unchanged += 1
        else:
            self._plan.saves.append(chip)
            self._report.added += not old
            self._report.updated += bool(old)
            entry.changes += ["updated from the file"] if old else []
        for change in dict.fromkeys([*entry.changes, *self._warnings(chip)]):
            self._report.note(change, chip.name)

    def _named(self, entry: Entry, old: Chip | None) -> Chip:
        """What an admin set here, and another tool's file cannot hold, stays as it is."""
        chip = replace(entry.chip, id=old.id) if old else entry.chip
        if old and not self._book.is_ours:
            chip = replace(chip, channels=old.channels)
            if old.entry == chip.entry:
                return replace(chip, name=old.name)
        if old and folded(old.name) == folded(chip.name):
            return chip
        name = self._names.claim(chip.name)
        if name == chip.name:
            return chip
        entry.changes.append("numbered, as its name is taken")
        return replace(chip, name=name)

    def _marked(self, chip: Chip, old: Chip | None, changes: list[str]) -> Chip:
        was_global = bool(old and old.is_global)
        if self._options.by_host:
            wanted = chip.is_global if self._book.is_ours else was_global
            is_global = wanted or self._options.make_global
        else:
            is_global = was_global and replace(chip, is_global=True) == old
            if (was_global or chip.is_global) and not is_global:
                changes.append("not global, as only the host can make it so")
        return chip if chip.is_global == is_global else replace(chip, is_global=is_global)

    def _warnings(self, chip: Chip) -> Iterator[str]:
        if len(chip.content) > self._into.budget:
            yield (
                f"larger than the budget of {self._into.budget:,} characters, so never used until "
                "it is shortened or the host raises chips.active_characters"
            )
        if chip.channels and not any(key in self._into.channels for key in chip.channels):
            yield "limited to channels that I have not seen here"

    def _leave(self, chip: Chip) -> None:
        if self._options.prune:
            self._plan.deletes.append(chip.id)
            self._report.removed += 1
            self._report.note("removed, as the file no longer has it", chip.name)
        else:
            self._report.note("not in the file, but kept (import with prune to remove)", chip.name)


def _paired(chips: Sequence[Chip], unclaimed: dict[int, Chip]) -> dict[int, Chip]:
    """Return, by its place, the chip that each entry updates, and take it from `unclaimed`."""
    pairs: dict[int, Chip] = {}
    for likeness in _LIKENESSES:
        known = {
            (old.book, key): old for old in paced(unclaimed.values()) if (key := likeness(old))
        }
        for at, chip in enumerate(paced(chips if known else ())):
            if at not in pairs and (old := known.pop((chip.book, likeness(chip)), None)):
                pairs[at] = unclaimed.pop(old.id)
    return pairs


def _says(chip: Chip) -> Chip:
    """Return a chip without the marks of where it came from."""
    return replace(chip, id=0, book="", entry="", is_global=False)
