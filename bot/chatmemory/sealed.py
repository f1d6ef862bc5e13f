"""One user's record as a key shows it. What is written is sealed; what is read is of both kinds."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from bot.chatmemory.clear import ClearRecord
from bot.chatmemory.sealing import Seal
from bot.chatmemory.values import Days, Entities, History, noon_of
from bot.memory.forgetting import Sweep
from bot.records import Kind
from bot.store import chatmemory
from bot.store.chatmemory import SealedRow
from bot.store.database import Session


@dataclass(frozen=True)
class SealedRecord(ClearRecord):
    seal: Seal

    async def histories(self, session: Session, days: Days) -> list[History]:
        sealed = [
            History(id=row.name, written_at=row.written_at, **json.loads(text))
            for row, text in await self._opened(session, Kind.MESSAGE, days)
        ]
        clear = await super().histories(session, days)
        return sorted([*clear, *sealed], key=lambda one: one.written_at)

    async def archives(self, session: Session) -> dict[date, str]:
        opened = await self._opened(session, Kind.SUMMARY, Days())
        return await super().archives(session) | {row.written_at.date(): s for row, s in opened}

    async def entities(self, session: Session) -> Entities:
        return await super().entities(session) | await self._sealed_entities(session)

    async def add_histories(self, session: Session, histories: Sequence[History]) -> int:
        known = await chatmemory.sealed_names(session, self.channel_id, [h.id for h in histories])
        rows = [
            self._row(Kind.MESSAGE, one.id, one.written_at, _as_json(one))
            for one in histories
            if one.id not in known
        ]
        await self._put(session, *rows)
        return len(rows)

    async def put_archive(self, sweep: Sweep, day: date, text: str, ids: Collection[str]) -> None:
        await self._put(sweep.session, self._row(Kind.SUMMARY, str(day), noon_of(day), text))

    async def merge_entities(
        self, sweep: Sweep, entities: Entities, stated_in: Mapping[str, Collection[str]]
    ) -> None:
        if entities:
            merged = json.dumps(await self._sealed_entities(sweep.session) | entities)
            await self._put(sweep.session, self._row(Kind.FACT, "", self.now, merged))

    async def _sealed_entities(self, session: Session) -> Entities:
        opened = await self._opened(session, Kind.FACT, Days())
        return dict(json.loads(opened[0][1])) if opened else {}

    async def _opened(
        self, session: Session, kind: Kind, days: Days
    ) -> list[tuple[SealedRow, str]]:
        rows = await chatmemory.sealed_between(session, self.channel_id, kind, *days.bounds)
        return [(row, self.seal.open(row.box, label_of(row.kind, row.name))) for row in rows]

    def _row(self, kind: Kind, name: str, at: datetime, text: str) -> SealedRow:
        return SealedRow(kind, name, at, self.seal.close(text, label_of(kind, name)))

    async def _put(self, session: Session, *rows: SealedRow) -> None:
        await chatmemory.put_sealed(session, self.visit.person.id, self.channel_id, rows)


def label_of(kind: Kind, name: str) -> str:
    return f"{kind}:{name}"


def _as_json(history: History) -> str:
    return json.dumps({"role": history.role, "content": history.content})
