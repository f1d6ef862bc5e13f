"""Decides what to delete and what to set aside when somebody asks to forget."""

import secrets
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from datetime import datetime
from functools import partial
from math import inf

from bot.audience import Audience
from bot.clock import Clock
from bot.errors import NotFoundError
from bot.memory import planners
from bot.memory.cascade import DeletionCascade, Item, distinctive_words
from bot.memory.deletion import Deletion, Forgotten, schedules_of
from bot.memory.deletion_steps import STEP, DeletionSteps
from bot.memory.ephemeral import EphemeralStore
from bot.memory.planning import Planner, drafted, planned
from bot.memory.schedule_forgetting import cut_from_reminders, forget_schedules, reminder_cuts
from bot.memory.undo import UndoBuffer
from bot.recall.search import Recall
from bot.records import Kind, Memory, Message, Ref
from bot.schedules.schedule import Schedule
from bot.store import (
    chatmemory,
    conversations,
    decisions,
    documents,
    history,
    jobs,
    people,
    removal,
    schedules,
    set_aside,
)
from bot.store.database import Database, Session
from bot.store.set_aside import Hold
from bot.store.threaded_reads import read_on_thread
from bot.text.tracing import Words

EXPIRY_BATCH = 500
DRAFTS = 3
"""After this many stale plans, a deletion is planned while it holds the write lock."""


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
        self, planner: Planner | None = None, *, thorough: bool = False, traces: bool = True
    ) -> AsyncIterator[Deletion]:
        """Open a deletion's transaction, and afterwards clear caches and scrub files.

        Give a `planner` for anything that may be large. The cascade then starts with its plan.
        Turn `traces` off if it will stay empty, and so need not wait for pending deletions.
        """
        async with self._transaction(planner, traces=traces) as deletion:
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
    async def _transaction(
        self, planner: Planner | None, *, traces: bool
    ) -> AsyncIterator[Deletion]:
        """A plan must not see rows that only wait to be deleted, so those go first."""
        for _ in range(DRAFTS if planner else 0):
            await self.steps.finish()
            if planner and (draft := await drafted(self._database, planner)):
                async with self._database.write() as session:
                    await self.steps.finish_in(session)
                    if await draft.catch_up(session):
                        yield Deletion(session, draft.cascade, Forgotten())
                        return
        if traces:
            await self.steps.finish()
        async with self._database.write() as session:
            if traces:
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
                await conversations.dismiss_summaries(deletion.session, items)
                deletion.cascade.delete_documents(
                    await planners.carried_by(deletion.session, items)
                )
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
        async with self._database.read() as session:
            doomed = await schedules_of(session, cascade.doomed.values())
            cuts = await reminder_cuts(cascade, session, person_id, items, within)
        forgotten.schedules += doomed | {reminder for reminder, text in cuts if not text}
        forgotten.cut_reminders = len({reminder for reminder, _ in cuts} - {*forgotten.schedules})
        return forgotten

    async def discard(self, memory: Memory) -> Forgotten:
        """Undo a save. A fact's message is deleted too, or archiving would extract it again."""

        async def plan(session: Session, cascade: DeletionCascade) -> None:
            for item in await removal.existing(session, [memory.ref]):
                cascade.delete([item])
                if memory.kind is Kind.FACT:
                    await planners.delete_sources(session, cascade, memory)

        async with self.deletion(plan) as deletion:
            await decisions.dismiss(deletion.session, [memory])
            await conversations.dismiss_summaries(deletion.session, [memory])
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
        planner = partial(planners.plan_erasure, person_id=person_id)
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
            await planners.drop_copies(deletion.session, deletion.cascade, [identity])
        self._ephemeral.drop_author([identity])
        if not deletion.forgotten:
            raise NotFoundError(
                f'Nothing is kept about "{identity}". Name a person by platform and id, '
                "such as discord:123, slack:U123 or local:ana."
            )
        return deletion.forgotten

    async def delete(self, planner: Planner) -> Forgotten:
        """Carry out a plan that needs nothing else in its transaction."""
        async with self.deletion(planner) as deletion:
            pass
        return deletion.forgotten

    async def delete_channels(self, ids: set[int]) -> Forgotten:
        """Forget what channels hold, in steps, and then the channels themselves."""
        async with self.deletion(partial(planners.plan_channels, ids=ids)) as first:
            await first.stop_schedules(await schedules.in_channels(first.session, ids))
        async with self.deletion() as deletion:
            deletion.forgotten = first.forgotten
            await deletion.delete_channels(ids)
        return deletion.forgotten

    async def expire(self, cutoff: datetime) -> None:
        """Forget everything older than `cutoff`, in batches."""

        async def plan(session: Session, cascade: DeletionCascade) -> None:
            for item in await removal.older_than(session, cutoff, EXPIRY_BATCH):
                is_passage = item.ref.kind is Kind.PASSAGE
                cascade.delete_source(item, frozenset() if is_passage else distinctive_words(item))

        while True:
            async with self.deletion(plan) as deletion:
                deletion.keeps_schedules = True
                await chatmemory.expire_sealed(deletion.session, cutoff)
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
            search = partial(planners.targets_of, person_id=person_id, facts=facts, within=within)
            earlier, holding = await read_on_thread(self._database, search)
            items = [*items, *earlier]
            repeats = {
                message: held for message, held in holding.items() if message.ref not in spare
            }

        async def plan(session: Session, cascade: DeletionCascade) -> None:
            await planners.plan_items(session, cascade, person_id, items, repeats)
            if not matched:
                cascade.delete_documents(await planners.carried_by(session, items))

        return plan
