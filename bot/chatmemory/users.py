"""The protocol's operations on one user of one API space.

A user is a person with a private channel. Changes to a user run one at a time, so two keys cannot
both be the first, and nothing is deleted while the model is reading it.
"""

from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from uuid import uuid4

from bot.chatmemory.encrypted import SealedRecord, Seals, label_of
from bot.chatmemory.extraction import changed_entities, transcript_of
from bot.chatmemory.plaintext import ClearRecord
from bot.chatmemory.values import Days, Entities, History, Role, fit_entities, fit_text
from bot.context import SpeakerContext
from bot.llm.model import Meter
from bot.memory.deletion import Deletion
from bot.memory.summaries import summarise
from bot.operations.api_space import ApiSpace, own_channel
from bot.records import Kind
from bot.spending import Bill
from bot.store import chatmemory, tombstones

ARCHIVES_SHOWN = 5


@dataclass(frozen=True, slots=True)
class User:
    """A chatmemory user, with the request's encryption key, if any."""

    tenant: ApiSpace
    seals: Seals
    id: str
    key: bytes = field(default=b"", repr=False)

    async def histories(self, days: Days) -> list[History]:
        record = await self._for_reading()
        async with self.tenant.core.database.read() as session:
            return await record.histories(session, days)

    async def archives(self, days: Days) -> list[tuple[date, str]]:
        """Return the last few, newest first."""
        record = await self._for_reading()
        async with self.tenant.core.database.read() as session:
            archives = await record.archives(session)
        within = ((day, text) for day, text in archives.items() if day in days)
        return sorted(within, reverse=True)[:ARCHIVES_SHOWN]

    async def entities(self) -> Entities:
        record = await self._for_reading()
        async with self.tenant.core.database.read() as session:
            return await record.entities(session)

    async def add_histories(self, said: Sequence[tuple[Role, str | None]]) -> None:
        async with self.changing() as record, self.tenant.core.database.write() as session:
            histories = [
                History(uuid4().hex, role, text and fit_text(text), record.now)
                for role, text in said
            ]
            await record.add_histories(session, histories)

    async def archive(self, days: Days) -> None:
        """Write or replace the archive of each of these days that has histories."""
        model = self.tenant.core.models.background
        async with self.changing() as record:
            for day, histories in await self._by_day(record, days):
                async with self._metered(record) as meter:
                    transcript = transcript_of(record, histories)
                    text = await summarise(model, transcript, meter, story=False)
                ids = {history.id for history in histories}
                async with self.tenant.core.forgetting.deletion() as deletion:
                    if text and await _none_deleted(deletion, record, ids):
                        await record.put_archive(deletion, day, text, ids)

    async def extract_entities(self, days: Days) -> None:
        """Merge what the user said about themselves into their entities, earliest day first."""
        core = self.tenant.core
        async with self.changing() as record:
            for _, histories in await self._by_day(record, days):
                async with core.database.read() as session:
                    known = await record.entities(session)
                async with self._metered(record) as meter:
                    transcript = transcript_of(record, histories)
                    changed, stated_in = await changed_entities(
                        core.models.background, record, transcript, known, meter
                    )
                async with core.forgetting.deletion() as deletion:
                    if await _none_deleted(deletion, record, {history.id for history in histories}):
                        await record.merge_entities(deletion, changed, stated_in)

    async def replace_entities(self, entities: Entities) -> None:
        async with self.changing() as record, self.tenant.core.forgetting.deletion() as deletion:
            await record.delete(deletion, [Kind.FACT])
            await record.merge_entities(deletion, fit_entities(entities), {})

    async def delete(self, kinds: Collection[Kind]) -> None:
        """Delete all items of these kinds. No key is needed, so a lost key locks nobody out."""
        async with self.tenant.lock_person(self.id):
            record = await replace(self, key=b"")._for_reading()
            async with self.tenant.core.forgetting.deletion() as deletion:
                await record.delete(deletion, kinds)

    @asynccontextmanager
    async def changing(self) -> AsyncIterator[ClearRecord]:
        """Lock the user, and yield a record that writes with their key, if any."""
        async with self.tenant.lock_person(self.id):
            visit = await self.tenant.ensure_person(own_channel(self.id), self.id)
            yield await self._record(visit, writing=True)

    async def _for_reading(self) -> ClearRecord:
        visit = await self.tenant.peek_person(own_channel(self.id), self.id)
        return await self._record(visit, writing=False)

    async def _record(self, visit: SpeakerContext, *, writing: bool) -> ClearRecord:
        core, bot = self.tenant.core, self.tenant.bot()
        async with core.database.read() as session:
            row = await chatmemory.any_box(session, visit.scene.channel.id) if self.key else None
        if not (self.key and (row or writing)):
            return ClearRecord(visit, bot, core.clock())
        seal = await self.seals.derive(self.key, row.box if row else None)
        if row:
            seal.open(row.box, label_of(row.kind, row.name))
        return SealedRecord(visit, bot, core.clock(), seal)

    async def _by_day(self, record: ClearRecord, days: Days) -> list[tuple[date, list[History]]]:
        by_day = defaultdict(list)
        async with self.tenant.core.database.read() as session:
            for history in await record.histories(session, days):
                if history.content:
                    by_day[history.written_at.date()].append(history)
        return sorted(by_day.items())

    @asynccontextmanager
    async def _metered(self, record: ClearRecord) -> AsyncIterator[Meter]:
        await self.tenant.check_spending(record.visit.person.id)
        bill = Bill(self.tenant.space.id, [record.visit.person.id])
        try:
            yield bill.meter
        finally:
            await self.tenant.core.spending.record(bill)


async def _none_deleted(deletion: Deletion, record: ClearRecord, ids: set[str]) -> bool:
    return not await tombstones.among(deletion.session, record.channel_id, ids)
