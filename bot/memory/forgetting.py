"""Deletes items and everything derived from them in one transaction, and counts them."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime

from bot.audience import Audience
from bot.clock import Clock
from bot.errors import NotFoundError
from bot.memory.cascade import DeletionCascade, Item, distinctive_words
from bot.memory.ephemeral import EphemeralStore
from bot.memory.undo import UndoBuffer
from bot.recall.search import Recall
from bot.records import Change, Kind, Memory, Message
from bot.store import (
    chatmemory,
    conversations,
    memories,
    messages,
    people,
    places,
    provenance,
    removal,
)
from bot.store.database import Database, Session
from bot.text.cleaning import counted, listed
from bot.text.terms import all_terms, distinctive, terms

RARE = 20
"""If at most this many of a person's messages contain a value, each counts as stating the fact."""
EXPIRY_BATCH = 500


@dataclass(slots=True)
class Forgotten:
    """The items that were deleted."""

    items: list[Item] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.items)

    def __str__(self) -> str:
        counts = Counter(
            "reply" if isinstance(item, Message) and item.person_id is None else item.ref.kind
            for item in self.items
        )
        names = {"fact": "", "note": "", "message": "", "reply": "replies", "summary": "summaries"}
        parts = [counted(counts[kind], kind, many) for kind, many in names.items() if counts[kind]]
        return listed(parts) or "nothing"


@dataclass(frozen=True, slots=True)
class Deletion:
    """One deletion. Add items to `cascade`; `forgotten` is filled when it ends."""

    session: Session
    cascade: DeletionCascade
    forgotten: Forgotten

    async def delete(self) -> None:
        """Delete the marked items now, before the transaction ends."""
        await self.cascade.follow()
        gone = {item.ref for item in self.forgotten.items}
        items = [item for ref, item in self.cascade.doomed.items() if ref not in gone]
        if items:
            await removal.delete(self.session, items)
            self.forgotten.items += items

    async def delete_channels(self, ids: set[int]) -> None:
        self.cascade.withdraw(await removal.contents_of_channels(self.session, ids))
        await self.delete()
        await places.delete_channels(self.session, ids)

    async def withdraw_posts(self, channel_id: int, posts: Collection[str], at: datetime) -> None:
        """Mark everything derived from these posts, as they were at time `at`."""
        self.cascade.withdraw(
            await provenance.drawn_from_posts(self.session, channel_id, posts, at)
        )


class Forgetting:
    """Forgets items, people and expired data."""

    def __init__(
        self,
        database: Database,
        recall: Recall,
        ephemeral: EphemeralStore,
        undo_buffer: UndoBuffer,
        clock: Clock,
    ) -> None:
        self._database = database
        self._recall = recall
        self._ephemeral = ephemeral
        self._undo_buffer = undo_buffer
        self._clock = clock

    @asynccontextmanager
    async def deletion(self, *, thorough: bool = False) -> AsyncIterator[Deletion]:
        """Open a deletion's transaction, and afterwards clear caches and scrub files."""
        async with self._database.write() as session:
            deletion = Deletion(session, DeletionCascade(session), Forgotten())
            yield deletion
            await deletion.delete()
            gone = [item for item in deletion.forgotten.items if isinstance(item, Message)]
            if touched := {message.conversation_id for message in gone}:
                await conversations.drop_emptied(session, touched)
                await conversations.archive_anew(session, touched, self._clock())
        if deletion.forgotten:
            self._ephemeral.drop_echoes(deletion.cascade.words)
            self._undo_buffer.drop_holding(deletion.cascade.words)
            self._ephemeral.drop_posts({(message.channel_id, message.post_id) for message in gone})
            await self._recall.catch_up()
        if deletion.forgotten or thorough:
            await self._database.scrub(thorough=thorough)

    async def forget(
        self, person_id: int, items: Sequence[Item], within: Audience | None = None
    ) -> Forgotten:
        """Forget a person's items, and their messages that stated them.

        `within` limits the search for a fact's history and repetitions to one audience.
        """
        facts = [item for item in items if isinstance(item, Memory) and item.kind is Kind.FACT]
        facts = await self._with_history(person_id, facts, within)
        repeats = await self._repeats(person_id, facts, within)
        async with self.deletion() as deletion:
            for item in await _still_there(deletion.session, [*items, *facts]):
                await _doom(deletion, item, person_id)
            for message in await _still_there(deletion.session, list(repeats)):
                deletion.cascade.strike(message, repeats[message])
            identities = await people.identities(deletion.session, person_id)
            await people.mark_forgetting(deletion.session, person_id, self._clock())
        self._ephemeral.drop_author(identities)
        return deletion.forgotten

    async def discard(self, memory: Memory) -> Forgotten:
        """Undo a save. A fact's message is deleted too, or archiving would extract it again."""
        async with self.deletion() as deletion:
            for item in await _still_there(deletion.session, [memory]):
                deletion.cascade.withdraw([item])
                if memory.kind is Kind.FACT:
                    await _doom(deletion, item, memory.person_id or 0)
        return deletion.forgotten

    async def erase(self, person_id: int) -> Forgotten:
        """Delete a person's messages and memories, and other people's copies."""
        async with self.deletion(thorough=True) as deletion:
            session = deletion.session
            identities = await people.identities(session, person_id)
            for message in await messages.written_by(session, person_id):
                deletion.cascade.withdraw(
                    [message], distinctive(message.author) | distinctive_words(message)
                )
            theirs = await memories.belonging_to(session, person_id)
            deletion.cascade.withdraw(
                memory for memory in theirs if memory.kind is not Kind.SUMMARY
            )
            deletion.cascade.withdraw(await provenance.drawn_from_authors(session, identities))
            await people.blank(session, person_id)
            await people.mark_forgetting(session, person_id, self._clock())
        self._ephemeral.drop_author(identities)
        self._undo_buffer.take(person_id)
        return deletion.forgotten

    async def erase_identity(self, identity: str) -> Forgotten:
        """Erase a person by identity, such as "discord:123" or "slack:U123"."""
        async with self._database.read() as session:
            person = await people.identified_as(session, identity)
        if person:
            return await self.erase(person.id)
        async with self.deletion(thorough=True) as deletion:
            deletion.cascade.withdraw(
                await provenance.drawn_from_authors(deletion.session, [identity])
            )
        if not deletion.forgotten:
            raise NotFoundError(
                f'Nothing is kept about "{identity}". Name a person by platform and id, '
                "such as discord:123, slack:U123 or local:ana."
            )
        return deletion.forgotten

    async def expire(self, cutoff: datetime) -> None:
        """Forget everything older than `cutoff`, in batches."""
        while True:
            async with self.deletion() as deletion:
                await chatmemory.expire_sealed(deletion.session, cutoff)
                for item in await removal.older_than(deletion.session, cutoff, EXPIRY_BATCH):
                    deletion.cascade.strike(item, distinctive_words(item))
            if not deletion.forgotten:
                return

    async def _with_history(
        self, person_id: int, facts: list[Memory], within: Audience | None
    ) -> list[Memory]:
        """Add a fact's earlier values, which would otherwise become current again."""
        if not facts:
            return []
        async with self._database.read() as session:
            if within:
                statements = await memories.facts_about(session, within, {person_id})
            else:
                statements = await memories.belonging_to(session, person_id)
        return [
            statement
            for statement in statements
            if statement.kind is Kind.FACT and any(_shares_fate(statement, fact) for fact in facts)
        ]

    async def _repeats(
        self, person_id: int, facts: list[Memory], within: Audience | None
    ) -> dict[Item, frozenset[str]]:
        """Find the person's other messages that state these facts, cited or not."""
        if not facts:
            return {}
        async with self._database.read() as session:
            said = await messages.written_by(session, person_id)
            if within:
                said = await messages.get(session, within, [message.id for message in said])
        return await asyncio.to_thread(_stating, said, facts)


def _shares_fate(statement: Memory, fact: Memory) -> bool:
    whole_key = fact.change is Change.SET
    same = statement.text.casefold() == fact.text.casefold()
    return statement.title == fact.title and (whole_key or same)


def _stating(said: list[Message], facts: list[Memory]) -> dict[Item, frozenset[str]]:
    held = {message: all_terms(message.text) for message in said}
    found: dict[Item, frozenset[str]] = {}
    for fact in facts:
        value, key = distinctive(fact.text), set(terms(fact.title))
        holding = [message for message, words in held.items() if value and value <= words]
        if len(holding) > RARE or len("".join(value).encode()) < 4:
            holding = [message for message in holding if key & held[message]]
        found |= {message: value | found.get(message, frozenset()) for message in holding}
    return found


async def _still_there(session: Session, items: Sequence[Item]) -> list[Item]:
    gone = await removal.missing(session, [item.ref for item in items])
    return [item for item in items if item.ref not in gone]


async def _doom(deletion: Deletion, item: Item, person_id: int) -> None:
    """Mark an item for deletion, with the person's own source messages."""
    deletion.cascade.withdraw([item])
    if isinstance(item, Message):
        return
    if item.conversation_id:
        said = await messages.whole(deletion.session, item.conversation_id)
        deletion.cascade.withdraw(message for message in said if message.person_id == person_id)
    for message in await provenance.source_messages(deletion.session, [item.id]):
        if message.person_id in (person_id, None):
            deletion.cascade.strike(message, distinctive_words(item))
