"""Plans how to merge a book's entries into a space's chips. It writes nothing.

An entry updates only a chip of its own book: the one from the entry of the same name or, if it was
renamed in the file, the one with the same content or keys. Ids in the file are ignored, because
every book counts from 0.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from bot.chips.validation import NAME_LIMIT
from bot.errors import InputError
from bot.lorebooks.book import ENTRIES_LIMIT, Book, Entry
from bot.lorebooks.report import ImportReport
from bot.records import Chip
from bot.text.cleaning import counted, folded
from bot.text.decoding import guess_warning

_ENCODING = "the encoding option"
_MATCH_KEYS: tuple[Callable[[Chip], Hashable], ...] = (
    lambda chip: (chip.entry, chip.name),
    lambda chip: folded(chip.entry or chip.name),
    lambda chip: chip.book and chip.content,
    lambda chip: chip.book and chip.keywords,
)


@dataclass(frozen=True, slots=True)
class ImportOptions:
    """The options for one import."""

    book: str = ""
    """The name to keep the chips under, in place of the book's own or the file's."""
    dry_run: bool = False
    persona: bool = False
    """Also make a persona of a character card."""
    prune: bool = False
    """Delete the book's chips that the file no longer has."""
    by_host: bool = False
    """Only the host may import global chips, or change one and leave it global."""
    make_global: bool = False
    encoding: str = ""
    """In place of the detected one."""


@dataclass(frozen=True, slots=True)
class Destination:
    """The current state of the space to import into."""

    space_id: int
    chips: Sequence[Chip]
    channels: Collection[str]
    budget: int


@dataclass(slots=True)
class Plan:
    """The writes that an import will make, and its report."""

    report: ImportReport
    saves: list[Chip] = field(default_factory=list)
    deletes: list[int] = field(default_factory=list)


class ChipNames:
    """Makes names unique by numbering them."""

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
    """Builds the `Plan` for one book."""

    def __init__(self, book: Book, into: Destination, options: ImportOptions) -> None:
        self._book, self._into, self._options = book, into, options
        self._plan = Plan(ImportReport(book.name, book.format, options.dry_run))
        self._report = self._plan.report
        self._by_name = {folded(chip.name): chip for chip in into.chips}
        self._names = ChipNames(self._by_name)

    def plan(self) -> Plan:
        entries = list(self._usable_entries())
        unclaimed = {chip.id: chip for chip in self._into.chips}
        self._protect_hand_made(entries, unclaimed)
        earlier = _paired([entry.chip for entry in entries], unclaimed)
        for index, entry in enumerate(entries):
            self._merge_entry(entry, earlier.get(index))
        books = {entry.chip.book for entry in entries} - {""}
        # An entry that could not be read is still in the file, so its chip is not pruned.
        unread = {folded(entry.chip.name) for entry in self._book.entries if entry.skip_reason}
        for chip in unclaimed.values():
            if chip.book in books and folded(chip.entry or chip.name) not in unread:
                self._handle_missing(chip)
        growth = self._report.added - self._report.removed
        if growth > 0 and len(self._into.chips) + growth > ENTRIES_LIMIT:
            raise InputError(f"That would make over {ENTRIES_LIMIT:,} chips. Remove a book first.")
        warnings = guess_warning(self._book.guessed_encoding, option=_ENCODING), self._crowding()
        self._report.warnings += filter(None, warnings)
        return self._plan

    def _crowding(self) -> str:
        """Return a warning if the always-on chips will not all fit beside one that fires."""
        replaced = {*self._plan.deletes, *(chip.id for chip in self._plan.saves)}
        after = [*self._plan.saves, *(c for c in self._into.chips if c.id not in replaced)]
        budget = self._into.budget
        usable = [c for c in after if not c.disabled and len(c.content) <= budget]
        always = [len(chip.content) for chip in usable if chip.always_on]
        largest = max((len(chip.content) for chip in usable if not chip.always_on), default=0)
        if sum(always) + largest <= budget:
            return ""
        return (
            f"Always on here: {counted(len(always), 'chip')} with {sum(always):,} characters. All "
            f"chips share {budget:,}, and those fired by a keyword go first, so some always-on "
            "ones will be left out. Turn some off, or have the host raise chips.active_characters."
        )

    def _usable_entries(self) -> Iterator[Entry]:
        """Yield the usable entries with their space, book and entry name set."""
        names = ChipNames()
        for entry in self._book.entries:
            if entry.skip_reason:
                self._report.skip(entry.skip_reason, entry.label)
                continue
            chip = entry.chip
            book, key = chip.book, chip.entry
            if self._options.book or not self._book.is_ours:
                book, key = self._book.name, names.claim(chip.name)
            chip = replace(chip, space_id=self._into.space_id, book=book, entry=key)
            yield Entry(chip, entry.where, list(entry.changes))

    def _protect_hand_made(self, entries: Sequence[Entry], unclaimed: dict[int, Chip]) -> None:
        """Keep an exported chip from updating a different hand-made chip of the same name."""
        for entry in entries:
            chip, existing = entry.chip, self._by_name.get(folded(entry.chip.name))
            if chip.book or not existing or _without_origin(existing) == _without_origin(chip):
                continue
            if not existing.book:
                unclaimed.pop(existing.id, None)
            # The next import finds the numbered copy by this.
            entry.chip = replace(chip, entry=chip.entry or chip.name)

    def _merge_entry(self, entry: Entry, old: Chip | None) -> None:
        existing = None if old else self._by_name.get(folded(entry.chip.name))
        if (
            existing
            and existing.book != entry.chip.book
            and _without_origin(existing) == _without_origin(entry.chip)
        ):
            source = f'in the book "{existing.book}"' if existing.book else "made by hand"
            self._report.skip(f"the same chip is already here, {source}", entry.label)
            return
        chip = self._with_global_flag(self._named(entry, old), old, entry.changes)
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
        """Name the chip. An admin's edits that another tool's file cannot hold are kept."""
        chip = replace(entry.chip, id=old.id) if old else entry.chip
        if old and not self._book.is_ours:
            chip = replace(chip, channels=old.channels)
            if old.entry == chip.entry:
                return replace(chip, name=old.name)
        if old and not chip.book and old.entry and old.entry == chip.entry:
            return replace(chip, name=old.name)
        if old and folded(old.name) == folded(chip.name):
            return chip
        name = self._names.claim(chip.name)
        if name == chip.name:
            return chip
        entry.changes.append("numbered, because its name is taken")
        return replace(chip, name=name)

    def _with_global_flag(self, chip: Chip, old: Chip | None, changes: list[str]) -> Chip:
        was_global = bool(old and old.is_global)
        if self._options.by_host:
            wanted = chip.is_global if self._book.is_ours else was_global
            is_global = wanted or self._options.make_global
        else:
            is_global = was_global and replace(chip, is_global=True) == old
            if (was_global or chip.is_global) and not is_global:
                changes.append("not global, because only the host can make it so")
        return chip if chip.is_global == is_global else replace(chip, is_global=is_global)

    def _warnings(self, chip: Chip) -> Iterator[str]:
        if len(chip.content) > self._into.budget:
            yield (
                f"larger than the budget of {self._into.budget:,} characters, so never used until "
                "it is shortened or the host raises chips.active_characters"
            )
        if chip.channels and not any(key in self._into.channels for key in chip.channels):
            yield "limited to channels that I have not seen here"

    def _handle_missing(self, chip: Chip) -> None:
        if self._options.prune:
            self._plan.deletes.append(chip.id)
            self._report.removed += 1
            self._report.note("removed, because the file no longer has it", chip.name)
        else:
            self._report.note("not in the file, but kept (import with prune to remove)", chip.name)


def _paired(chips: Sequence[Chip], unclaimed: dict[int, Chip]) -> dict[int, Chip]:
    """Map each entry's index to the chip that it updates, and remove that from `unclaimed`."""
    pairs: dict[int, Chip] = {}
    for match_key in _MATCH_KEYS:
        known = {(old.book, key): old for old in unclaimed.values() if (key := match_key(old))}
        for index, chip in enumerate(chips if known else ()):
            if index not in pairs and (old := known.pop((chip.book, match_key(chip)), None)):
                pairs[index] = unclaimed.pop(old.id)
    return pairs


def _without_origin(chip: Chip) -> Chip:
    return replace(chip, id=0, book="", entry="", is_global=False)
