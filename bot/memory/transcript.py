"""Prepares a conversation for the model that archives it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

from bot.records import Message
from bot.text.cleaning import one_line, shortened


@dataclass(frozen=True, slots=True)
class Transcript:
    """Messages, with their authors' names and time zones."""

    messages: Sequence[Message]
    names: Mapping[int, str]
    zones: Mapping[int, tzinfo]

    def speaker(self, message: Message) -> str:
        return "the bot" if message.person_id is None else self.names[message.person_id]

    def before(self, message: Message) -> Message | None:
        """Return the message that this one follows."""
        at = next(at for at, other in enumerate(self.messages) if other is message)
        return self.messages[at - 1] if at else None

    def local_time(self, message: Message) -> datetime:
        """Return when a message was written, in its author's time zone."""
        zone = self.zones.get(message.person_id or 0) or next(iter(self.zones.values()))
        return message.sent_at.astimezone(zone)


def distinct_names(authors: Iterable[tuple[int | None, str]]) -> dict[int, str]:
    """Name each person once, in order of appearance. Duplicates become "Sam" and "Sam (2)"."""
    names: dict[int, str] = {}
    for person_id, author in authors:
        if person_id is None or person_id in names:
            continue
        name = base = shortened(one_line(author), 80) or "Someone"
        number = 1
        while name in names.values() or name.casefold() == "the bot":
            number += 1
            name = f"{base} ({number})"
        names[person_id] = name
    return names


def batches(lines: Iterable[str], limit: int) -> Iterator[list[str]]:
    """Group lines so that each group fits in one prompt."""
    batch: list[str] = []
    size = 0
    for line in lines:
        if batch and size + len(line) > limit:
            yield batch
            batch, size = [], 0
        batch.append(line)
        size += len(line) + 1
    if batch:
        yield batch
