"""What an import did, or would do."""

import shlex
from collections import Counter
from dataclasses import dataclass, field

from bot.records import Kind
from bot.text.cleaning import counted, listed, listed_up_to

NAMES_SHOWN = 10


@dataclass(slots=True)
class ImportReport:
    """Counts of what was added and skipped. As text, it ends with what to do next."""

    export_name: str
    project: str | None
    dry_run: bool
    added: Counter[Kind] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    spaces: set[str] = field(default_factory=set)
    channels: dict[str, str] = field(default_factory=dict)
    """The names of the channels that were not refused, by key."""
    confined: set[str] = field(default_factory=set)
    """The keys of those that are used only in themselves."""
    space_ids: set[int] = field(default_factory=set)
    """Of the spaces that are stored, which in a dry run may be none."""
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        kinds = [kind for kind in (Kind.FACT, Kind.NOTE) if self.added[kind]]
        added = listed([counted(self.added[kind], kind) for kind in (Kind.MESSAGE, *kinds)])
        spaces = f'the project "{self.project}"' if self.project else listed(sorted(self.spaces))
        where = counted(len(self.channels), "chat" if self.project else "channel")
        where += f" of {spaces}" if spaces else ""
        add, skip = ("Would add", "Would skip") if self.dry_run else ("Added", "Skipped")
        lines = [f"Read {self.export_name}. {add} {added} to {where}."]
        if self.skipped:
            lines.append(f"{skip} {self.skipped.total():,}:")
            lines += [f"  {reason}: {number:,}" for reason, number in self.skipped.most_common()]
        return "\n".join([*lines, *self._audience(), *self.notes, self._next_step()])

    def _audience(self) -> list[str]:
        if not self.confined:
            return []
        names = sorted(f"#{self.channels[key]}" for key in self.confined)
        return [
            f"Used only in the channel itself: {listed_up_to(NAMES_SHOWN, names)}. "
            "A public channel is used everywhere once the bot connects and sees that it is "
            "public, or if you import again with --public."
        ]

    def _next_step(self) -> str:
        if self.dry_run:
            return "Nothing was changed. To import, run this again without --dry-run."
        if not self.channels:
            return "There was nothing to import."
        if self.project:
            return f"To ask about it, run: wellkept chat --project {shlex.quote(self.project)}"
        return "Ask the bot about it in chat. If it is not running, start it with: wellkept run"
