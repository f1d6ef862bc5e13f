"""A user's unencrypted histories, archives and entities.

They are stored as ordinary messages, summaries and facts, so recall and forgetting apply to them.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from pydantic import JsonValue

from bot.chatmemory.values import Days, Entities, History, noon_of
from bot.context import SpeakerContext
from bot.events import Post, Speaker
from bot.memory.deletion import Deletion
from bot.memory.facts import current_facts
from bot.operations.api_history import Batch
from bot.records import Kind, Memory, Message, Source
from bot.store import chatmemory, memories, provenance, removal
from bot.store.database import Session


@dataclass(frozen=True)
class ClearRecord:
    """Reads and writes one user's unencrypted data."""

    visit: SpeakerContext
    bot: Speaker
    now: datetime

    @property
    def channel_id(self) -> int:
        return self.visit.scene.channel.id

    def post(self, history: History) -> Post:
        author = self.visit.speaker if history.role == "user" else self.bot
        return Post(history.id, author, history.content or "", history.written_at)

    async def histories(self, session: Session, days: Days) -> list[History]:
        found = await chatmemory.messages_between(session, self.channel_id, *days.bounds)
        return [
            History(
                message.post_id,
                "user" if message.person_id else "assistant",
                None if is_null else message.text,
                message.sent_at,
            )
            for message, is_null in found
        ]

    async def archives(self, session: Session) -> dict[date, str]:
        archives: dict[date, str] = {}
        for summary in await chatmemory.memories_in(session, self.channel_id, Kind.SUMMARY):
            day = summary.stated_at.date()
            archives[day] = f"{archives[day]} {summary.text}" if day in archives else summary.text
        return archives

    async def entities(self, session: Session) -> Entities:
        stated = await chatmemory.memories_in(session, self.channel_id, Kind.FACT)
        as_json = await chatmemory.json_among(session, [memory.id for memory in stated])
        entities: Entities = {}
        for fact in current_facts(stated):
            values = [
                json.loads(memory.text) if memory.id in as_json else memory.text
                for memory in fact.current
            ]
            if values:
                entities[fact.key] = values[0] if len(values) == 1 else values
        return entities

    async def add_histories(self, session: Session, histories: Sequence[History]) -> int:
        """Store the new histories and return their count. They are archived only on request."""
        batch = Batch(self.visit.scene, self.now, archivable=False)
        fresh = {post.id for post in await batch.store(session, [*map(self.post, histories)])}
        nulls = fresh & {history.id for history in histories if history.content is None}
        await chatmemory.mark_null(session, self.channel_id, nulls)
        return len(fresh)

    async def put_archive(
        self, deletion: Deletion, day: date, text: str, ids: Collection[str]
    ) -> None:
        """Store or replace a day's archive. `ids` are the histories that it summarises."""
        summaries = await chatmemory.memories_in(
            deletion.session, self.channel_id, Kind.SUMMARY, with_set_aside=True
        )
        await _delete_without_cascade(
            deletion, [old for old in summaries if old.stated_at.date() == day]
        )
        await self._remember(deletion.session, Kind.SUMMARY, "", text, noon_of(day), ids)

    async def merge_entities(
        self, deletion: Deletion, entities: Entities, stated_in: Mapping[str, Collection[str]]
    ) -> None:
        """Set these keys. `stated_in` names the histories that each was taken from."""
        for key, value in entities.items():
            fact = await self._remember(
                deletion.session, Kind.FACT, key, text_of(value), self.now, stated_in.get(key, ())
            )
            if not isinstance(value, str):
                await chatmemory.mark_json(deletion.session, fact.id)

    async def delete(self, deletion: Deletion, kinds: Collection[Kind]) -> None:
        """Delete all items of these kinds, encrypted or not. The protocol keeps derived data."""
        everything = await removal.contents_of_channels(deletion.session, {self.channel_id})
        # An automatic summary is deleted with its conversation.
        items = [
            item
            for item in everything
            if item.ref.kind in kinds or (Kind.MESSAGE in kinds and item.conversation_id)
        ]
        await _delete_without_cascade(deletion, items)
        await chatmemory.delete_sealed(deletion.session, self.channel_id, kinds)

    async def _remember(
        self, session: Session, kind: Kind, key: str, text: str, at: datetime, ids: Collection[str]
    ) -> Memory:
        visit = self.visit
        memory = Memory(
            kind, self.channel_id, visit.scene.reach, text, at, key, visit.person.id, own_words=True
        )
        memory = await memories.add(session, memory)
        # Erasing a person finds an archive by its sources, and an imported one has no histories.
        sources = [Source(self.channel_id, post_id, visit.identity) for post_id in ids or [""]]
        await provenance.cite(session, memory.ref, sources, self.now)
        return memory


def text_of(value: JsonValue) -> str:
    """Return an entity's value as the text of a fact."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


async def _delete_without_cascade(deletion: Deletion, items: Sequence[Message | Memory]) -> None:
    await removal.delete(deletion.session, items)
    deletion.forgotten.items += items
