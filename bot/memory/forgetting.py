"""Decides what to delete and what to set aside when somebody asks to forget."""

import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import datetime
from functools import cache, partial
from math import inf

from bot.audience import Audience
from bot.clock import Clock
from bot.errors import NotFoundError
from bot.memory.cascade import DeletionCascade, Item, distinctive_words
from bot.memory.deletion import Deletion, Forgotten
from bot.memory.deletion_steps import STEP, DeletionSteps
from bot.memory.ephemeral import EphemeralStore
from bot.memory.planning import Planner, drafted, planned
from bot.memory.schedule_forgetting import cut_from_reminders, forget_schedules
from bot.memory.undo import UndoBuffer
from bot.recall.search import Recall
from bot.records import Change, Document, Kind, Memory, Message, Ref
from bot.schedules.schedule import Schedule
from bot.store import (
    chatmemory,
    conversations,
    decisions,
    documents,
    history,
    jobs,
    memories,
    messages,
    people,
    provenance,
    removal,
    scheduled_messages,
    schedules,
    set_aside,
)
from bot.store.database import Database, Session
from bot.store.set_aside import Hold
from bot.store.threaded_reads import read_on_thread
from bot.text.tracing import Words, fingerprint, notable_words, value_words, word_forms

EXPIRY_BATCH = 500
DRAFTS = 3
"""After this many stale plans, a deletion is planned while it holds the write lock."""
_MESSAGE_PAGE = 2000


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
        self.steps = DeletionSteps(database, recall, clock)

    @asynccontextmanager
    async def deletion(
        self, planner: Planner | None = None, *, thorough: bool = False
    ) -> AsyncIterator[Deletion]:
        """Open a deletion's transaction, and afterwards clear caches and scrub files.

        Give a `planner` for anything that may be large. The cascade then starts with its plan.
        """
        async with self._transaction(planner) as deletion:
            yield deletion
            session = deletion.session
            await deletion.delete(at_most=STEP if planner else inf)
            if touched := deletion.conversation_ids:
                await conversations.drop_emptied(session, touched)
                await conversations.archive_anew(session, touched, self._clock())
            if deletion.has_steps:
                subject = secrets.randbits(62)  # Any number that no other deletion has.
                await jobs.enqueue(session, jobs.DELETE, [subject], self._clock())
        if deletion.authors:
            self._ephemeral.drop_author(deletion.authors)
        if forgotten := deletion.forgotten:
            gone = [item for item in forgotten.items if isinstance(item, Message)]
            self._ephemeral.drop_echoes(deletion.words)
            self._undo_buffer.drop_holding(deletion.words)
            self._ephemeral.drop_posts({(message.channel_id, message.post_id) for message in gone})
            self._ephemeral.drop_files(forgotten.documents)
            await self._recall.catch_up()
        if deletion.has_steps:
            await self.steps.run(subject, thorough=thorough)
        elif forgotten or thorough:
            await self._database.scrub(thorough=thorough)

    @asynccontextmanager
    async def _transaction(self, planner: Planner | None) -> AsyncIterator[Deletion]:
        """A plan must not see rows that only wait to be deleted, so those go first."""
        for _ in range(DRAFTS if planner else 0):
            await self.steps.finish()
            if planner and (draft := await drafted(self._database, planner)):
                async with self._database.write() as session:
                    await self.steps.finish_in(session)
                    if await draft.catch_up(session):
                        yield Deletion(session, draft.cascade, Forgotten())
                        return
        await self.steps.finish()
        async with self._database.write() as session:
            await self.steps.finish_in(session)
            cascade = await planned(session, planner) if planner else DeletionCascade(session)
            yield Deletion(session, cascade, Forgotten())

    async def forget(
        self,
        person_id: int,
        items: Sequence[Item],
        within: Audience | None = None,
        *,
        matched: bool = False,
        spare: Collection[Ref] = (),
        reminders: Collection[Schedule] = (),
    ) -> Forgotten:
        """Forget a person's items, and set aside their other messages that hold a fact's value.

        `within` limits the search for those to one audience, and it skips `spare`. A summary that
        only `matched` some words is written again; one that was named stays deleted. A
        message takes its documents with it only if it was named.
        """
        planner = await self._planner(person_id, items, within, spare, matched=matched)
        async with self.deletion(planner) as deletion:
            await decisions.dismiss(deletion.session, items)
            await forget_schedules(deletion, reminders)
            await cut_from_reminders(deletion, person_id, items, within)
            if matched:
                deletion.conversation_ids |= {item.conversation_id or 0 for item in items}
            else:
                deletion.cascade.delete_documents(await _carried_by(deletion.session, items))
            deletion.authors = await people.identities(deletion.session, person_id)
            await people.mark_forgetting(deletion.session, person_id, self._clock())
        return deletion.forgotten

    async def preview(
        self, person_id: int, items: Sequence[Item], within: Audience | None
    ) -> Forgotten:
        """Return what `forget` would do, and change nothing."""
        planner = await self._planner(person_id, items, within, (), matched=False)
        cascade = await read_on_thread(self._database, partial(planned, planner=planner))
        (forgotten := Forgotten()).add(cascade)
        return forgotten

    async def discard(self, memory: Memory) -> Forgotten:
        """Undo a save. A fact's message is deleted too, or archiving would extract it again."""
        async with self.deletion() as deletion:
            await decisions.dismiss(deletion.session, [memory])
            for item in await removal.existing(deletion.session, [memory.ref]):
                deletion.cascade.delete([item])
                if memory.kind is Kind.FACT:
                    await _delete_sources(deletion.session, deletion.cascade, memory)
        return deletion.forgotten

    async def drop_request(self, request: Sequence[Message]) -> None:
        """Delete a request to forget once it is carried out, since it names what was forgotten."""
        async with self.deletion() as deletion:
            deletion.keeps_schedules = True
            for message in await removal.existing(deletion.session, [m.ref for m in request]):
                deletion.cascade.delete_source(message, frozenset())

    async def set_aside_refused(
        self, channel_id: int, said: Sequence[Message], unstored: Collection[str]
    ) -> list[Message]:
        """Take messages that a model refuses out of use. Return the stored ones, oldest first."""
        posts = {*unstored, *(message.post_id for message in said if not message.id)}
        self._ephemeral.drop_posts({(channel_id, post_id) for post_id in posts})
        async with self.deletion() as deletion:
            gone = await removal.missing(deletion.session, [message.ref for message in said])
            held: list[Message] = []
            for message in sorted(said, key=lambda message: message.id):
                owner = message.person_id or await history.asker_of(deletion.session, message)
                if owner and message.ref not in gone:
                    held.append(message)
                    hold = Hold(message.id, owner, held[0].id, "")
                    deletion.cascade.set_aside(message, {hold}, frozenset())
        return held

    async def release(self, roots: Sequence[Message]) -> None:
        """Put set-aside messages back in use, with all that was set aside because of them."""
        for start in range(0, len(roots), STEP):
            async with self._database.write() as session:
                root_ids = [root.id for root in roots[start : start + STEP]]
                released = await set_aside.release(session, root_ids)
                ids = {item.conversation_id for item in released if isinstance(item, Message)}
                await conversations.archive_anew(session, ids, self._clock())
            await self._recall.catch_up()

    async def erase(self, person_id: int) -> Forgotten:
        """Delete a person's messages and memories, and what others copied of their words."""
        planner = partial(_plan_erasure, person_id=person_id)
        async with self.deletion(planner, thorough=True) as deletion:
            session = deletion.session
            await planner(session, deletion.cascade)  # For what they have added since.
            deletion.authors = await people.identities(session, person_id)
            await deletion.delete_schedules(await schedules.owned_by(session, person_id, None))
            await people.blank(session, person_id)
            await people.mark_erased(session, person_id, self._clock())
        self._undo_buffer.take(person_id)
        return deletion.forgotten

    async def erase_identity(self, identity: str) -> Forgotten:
        """Erase a person by identity, such as "discord:123" or "slack:U123"."""
        async with self._database.read() as session:
            person = await people.identified_as(session, identity)
        if person:
            return await self.erase(person.id)
        async with self.deletion(thorough=True) as deletion:
            posted = await documents.belonging_to(deletion.session, None, [identity])
            deletion.cascade.delete_documents(posted)
            await _drop_copies(deletion.session, deletion.cascade, [identity])
        self._ephemeral.drop_author([identity])
        if not deletion.forgotten:
            raise NotFoundError(
                f'Nothing is kept about "{identity}". Name a person by platform and id, '
                "such as discord:123, slack:U123 or local:ana."
            )
        return deletion.forgotten

    async def empty_channels(self, ids: set[int]) -> None:
        """Forget what channels hold, in steps, so that deleting them then takes no time."""

        async def plan(session: Session, cascade: DeletionCascade) -> None:
            cascade.delete(await removal.contents_of_channels(session, ids))

        async with self.deletion(plan) as deletion:
            await deletion.stop_schedules(await schedules.in_channels(deletion.session, ids))

    async def expire(self, cutoff: datetime) -> None:
        """Forget everything older than `cutoff`, in batches."""
        while True:
            async with self.deletion() as deletion:
                deletion.keeps_schedules = True
                await chatmemory.expire_sealed(deletion.session, cutoff)
                for item in await removal.older_than(deletion.session, cutoff, EXPIRY_BATCH):
                    is_passage = item.ref.kind is Kind.PASSAGE
                    words = frozenset() if is_passage else distinctive_words(item)
                    deletion.cascade.delete_source(item, words)
            if not deletion.forgotten:
                return

    async def _planner(
        self,
        person_id: int,
        items: Sequence[Item],
        within: Audience | None,
        spare: Collection[Ref],
        *,
        matched: bool,
    ) -> Planner:
        repeats: dict[Message, Words] = {}
        if facts := [item for item in items if isinstance(item, Memory) and item.kind is Kind.FACT]:
            search = partial(_targets, person_id=person_id, facts=facts, within=within)
            earlier, holding = await read_on_thread(self._database, search)
            items = [*items, *earlier]
            repeats = {
                message: held for message, held in holding.items() if message.ref not in spare
            }

        async def plan(session: Session, cascade: DeletionCascade) -> None:
            await _plan(session, cascade, person_id, items, repeats)
            if not matched:
                cascade.delete_documents(await _carried_by(session, items))

        return plan


async def _targets(
    session: Session, person_id: int, facts: Sequence[Memory], within: Audience | None
) -> tuple[list[Memory], dict[Message, Words]]:
    """Return the facts with their earlier values, and the person's messages that hold them."""
    statements = await memories.belonging_to(session, person_id)
    if within:
        statements = await memories.shown(session, within, [old.id for old in statements])
    # An earlier value would otherwise become current again.
    facts = _sharing_fate(statements, facts)
    values = {await _stated_words(session, fact) for fact in facts}
    holding = _holding(await scheduled_messages.reminders_of(session, person_id), values)
    after = 0
    while said := await messages.page_written_by(session, person_id, after, _MESSAGE_PAGE):
        holding |= _holding(said, values)
        after = said[-1].id
    if within and holding:
        shown = await messages.shown(session, within, [message.id for message in holding])
        holding = {message: holding[message] for message in shown if message in holding}
    return facts, holding


def _sharing_fate(statements: Sequence[Memory], facts: Sequence[Memory]) -> list[Memory]:
    whole_keys = {fact.title for fact in facts if fact.change is Change.SET}
    values = {(fact.title, fact.text.casefold()) for fact in facts}
    return [
        old
        for old in statements
        if old.kind is Kind.FACT
        and (old.title in whole_keys or (old.title, old.text.casefold()) in values)
    ]


async def _stated_words(session: Session, fact: Memory) -> Words:
    """Return a value's words, without any that the extractor added to the person's own."""
    sources = await provenance.source_messages(session, [fact.id])
    words = distinctive_words(fact)
    return min(filter(None, (words & word_forms(m.text) for m in sources)), key=len, default=words)


def _holding(said: Sequence[Message], values: Collection[Words]) -> dict[Message, Words]:
    found = {}
    for message in said:
        forms = word_forms(message.text)
        if held := frozenset().union(*(value for value in values if value <= forms)):
            found[message] = held
    return found


async def _plan(
    session: Session,
    cascade: DeletionCascade,
    person_id: int,
    items: Sequence[Item],
    repeats: Mapping[Message, Words],
) -> None:
    noted: dict[Message, Words] = {}
    for item in await removal.existing(session, [item.ref for item in items]):
        cascade.delete([item])
        if isinstance(item, Memory) and item.kind is Kind.FACT:
            await _delete_sources(session, cascade, item)
        elif isinstance(item, Memory) and item.kind is Kind.NOTE and item.person_id == person_id:
            for source in await provenance.source_messages(session, [item.id]):
                if (source.person_id or await history.asker_of(session, source)) == person_id:
                    noted[source] = distinctive_words(item)
    gone = await removal.missing(session, [message.ref for message in repeats])
    held = {m: words for m, words in {**noted, **repeats}.items() if m.ref not in gone}
    group_id = min((message.id for message in held), default=0)
    for message, words in held.items():
        if message.ref not in cascade.doomed:
            hold = Hold(message.id, person_id, group_id, fingerprint(words))
            # Somebody else's note of a message is not this person's note to forget.
            cascade.set_aside(message, {hold}, words, dependants=message in repeats)


async def _carried_by(session: Session, items: Sequence[Item]) -> list[Document]:
    posts = defaultdict(list)
    for item in items:
        if isinstance(item, Message):
            posts[item.channel_id].append(item.post_id)
    return [
        document
        for channel_id, post_ids in posts.items()
        for document in await documents.carried_by(session, channel_id, post_ids)
    ]


async def _delete_sources(session: Session, cascade: DeletionCascade, fact: Memory) -> None:
    """Delete the messages that stated a fact. Their facts with other values stay."""
    value = distinctive_words(fact)
    sources = await provenance.source_messages(session, [fact.id])
    sources = [message for message in sources if message.person_id in (fact.person_id, None)]
    for message in sources:
        cascade.delete_source(message, value | notable_words(message.text))
    for _, other, _ in await provenance.citations_of(session, [message.id for message in sources]):
        if other.ref.kind is Kind.FACT and value and value <= word_forms(other.text):
            cascade.delete([other])


async def _plan_erasure(session: Session, cascade: DeletionCascade, person_id: int) -> None:
    """Add whatever of a person's is not in the plan yet."""
    refs = [ref for ref in await removal.owned_by(session, person_id) if ref not in cascade.doomed]
    name_words = cache(value_words)
    for item in await removal.existing(session, refs):
        if isinstance(item, Message):
            cascade.delete([item], name_words(item.author) | notable_words(item.text))
        else:
            cascade.delete([item])
    cascade.delete(await scheduled_messages.reminders_of(session, person_id))
    identities = await people.identities(session, person_id)
    cascade.delete_documents(await documents.belonging_to(session, person_id, identities))
    cascade.delete(root for root, _ in await set_aside.roots_of(session, person_id))
    await cascade.follow()
    await _drop_copies(session, cascade, identities)


async def _drop_copies(
    session: Session, cascade: DeletionCascade, identities: Sequence[str]
) -> None:
    """Remove what notes and replies took from these people's posts, stored or not."""
    for _, item, source in await provenance.citations_of_authors(session, identities):
        if source not in cascade.dropped_sources.get(item.ref, ()):
            await cascade.drop_source(item, source)
