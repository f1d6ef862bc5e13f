"""The report of an import or a dry run."""

from collections import defaultdict
from dataclasses import dataclass, field

from bot.text.cleaning import counted, listed


@dataclass(slots=True)
class ImportReport:
    """Counts and remarks. The text is unescaped, and quotes the file."""

    book: str
    format: str
    dry_run: bool = False
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: int = 0
    removed: int = 0
    persona: str = ""
    examples: int = 0
    notes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The names of the entries to which each remark applies."""
    warnings: list[str] = field(default_factory=list)
    """Sentences about the import as a whole."""

    def __str__(self) -> str:
        counts = {
            "updated": self.updated,
            "unchanged": self.unchanged,
            "skipped": self.skipped,
            "removed": self.removed,
        }
        parts = [f"{counted(self.added, 'chip')} added"]
        parts += [f"{count:,} {what}" for what, count in counts.items() if count]
        if self.persona:
            examples = counted(self.examples, "example")
            parts.append(f'the persona "{self.persona}" saved with {examples}')
        source = f'"{self.book}" ({self.format})'
        if self.dry_run:
            return f"Dry run, so nothing has changed. {source} would give: {listed(parts)}."
        took_any = self.added or self.updated or self.unchanged or self.persona
        return f"{'Imported' if took_any else 'Nothing to import in'} {source}: {listed(parts)}."

    def note(self, remark: str, name: str) -> None:
        self.notes[remark].append(f'"{name}"')

    def skip(self, reason: str, name: str) -> None:
        self.skipped += 1
        self.note(f"Skipped, as {reason}", name)

    def details(self) -> list[str]:
        """Return the warnings, then each remark with its entries. Skips come first."""
        remarks = sorted(self.notes, key=lambda remark: not remark.startswith("Skipped"))
        lines = (f"{text[0].upper()}{text[1:]}: {', '.join(self.notes[text])}" for text in remarks)
        return [*self.warnings, *lines]

    def in_full(self) -> str:
        return "\n".join([str(self), *(f"- {line}" for line in self.details())])
