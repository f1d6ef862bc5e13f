"""Imports a chatmemory database. Existing data is never overwritten or duplicated."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bot.chatmemory.encrypted import Seals, WrongKeyError
from bot.chatmemory.old_rows import Bundle, UnreadableError, opened
from bot.chatmemory.users import User
from bot.operations.api_space import ApiSpace
from bot.store.chatmemory_file import OldRow, read_rows
from bot.text.cleaning import counted, listed, one_line, shortened

ROWS_NAMED = 50


@dataclass(slots=True)
class Imported:
    """The report of an import."""

    added: Counter[str] = field(default_factory=Counter)
    users: set[str] = field(default_factory=set)
    unread: list[tuple[OldRow, str]] = field(default_factory=list)

    def __str__(self) -> str:
        added = [
            counted(self.added["histories"], "message"),
            counted(self.added["archives"], "archive"),
            counted(self.added["entities"], "entity", "entities"),
        ]
        lines = [f"Imported {listed(added)} for {counted(len(self.users), 'user')}."]
        if self.unread:
            lines.append(f"Could not read {counted(len(self.unread), 'row')}:")
        for row, reason in self.unread[:ROWS_NAMED]:
            user = shortened(one_line(row.user or ""), 60)
            lines.append(f'  {row.table} row {row.number}, of the user "{user}": {reason}')
        for reason, count in Counter(reason for _, reason in self.unread[ROWS_NAMED:]).items():
            lines.append(f"  {count:,} more: {reason}")
        return "\n".join(lines)


async def import_chatmemory(tenant: ApiSpace, path: Path, keys: Sequence[str]) -> Imported:
    """Import every row that can be read, and report the rest. Encrypted rows stay encrypted."""
    report, seals = Imported(), Seals()
    bundles = await asyncio.to_thread(_bundles, path, keys, report)
    for (user, key), bundle in sorted(bundles.items()):
        try:
            report.added += await _store(User(tenant, seals, user, key), bundle)
            report.users.add(user)
        except WrongKeyError:
            report.unread += [(row, "its user has rows under another key") for row in bundle.rows]
    return report


def _bundles(path: Path, keys: Sequence[str], report: Imported) -> dict[tuple[str, bytes], Bundle]:
    bundles: dict[tuple[str, bytes], Bundle] = defaultdict(Bundle)
    for row in read_rows(path):
        try:
            if not row.user or not row.user.strip() or "\0" in row.user:
                raise UnreadableError("it has no user id that can be used")
            clear, key = opened(row, keys)
            bundles[row.user, key].add(clear)
        except UnreadableError as error:
            report.unread.append((row, str(error)))
    return {owner: bundle for owner, bundle in bundles.items() if bundle.rows}


async def _store(user: User, bundle: Bundle) -> Counter[str]:
    async with user.changing() as record, user.tenant.core.forgetting.deletion() as deletion:
        histories = await record.add_histories(deletion.session, bundle.histories)
        days = bundle.archives.keys() - await record.archives(deletion.session)
        for day in sorted(days):
            ids = [history.id for history in bundle.histories if history.written_at.date() == day]
            await record.put_archive(deletion, day, bundle.archives[day], ids)
        known = await record.entities(deletion.session)
        entities = {key: value for key, value in bundle.entities.items() if key not in known}
        await record.merge_entities(deletion, entities, {})
    return Counter(histories=histories, archives=len(days), entities=len(entities))
