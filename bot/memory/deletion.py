"""Carries out a `DeletionCascade` and counts what it did."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from math import inf

from bot.memory.cascade import DeletionCascade, Item
from bot.memory.note_keywords import Label, counted_label
from bot.memory.notes import store_label
from bot.records import Document, Kind, Memory, Message
from bot.schedules.schedule import Schedule, State
from bot.schedules.wording import CHANNEL_DELETED
from bot.store import (
    jobs,
    memories,
    pending_deletions,
    places,
    provenance,
    removal,
    schedules,
    set_aside,
    tombstones,
)
from bot.store.database import Session
from bot.text.cleaning import counted, listed
from bot.text.tracing import Words, word_forms


@dataclass(slots=True)
class Forgotten:
    """What one act of forgetting did, or would do."""

    items: list[Item] = field(default_factory=list)
    """Those that were deleted."""
    cut: list[Item] = field(default_factory=list)
    """Those that lost some of their text, as they are now."""
    set_aside: list[Message] = field(default_factory=list)
    """The messages that the person can release. Their replies are set aside with them."""
    group_id: int = 0
    """Names all of `set_aside` at once."""
    documents: list[Document] = field(default_factory=list)
    """In `items`, the first passage stands for each of these."""
    schedules: list[Schedule] = field(default_factory=list)
    """The reminders and digests that were deleted."""
    cut_reminders: int = 0

    def __bool__(self) -> bool:
        return bool(
            self.items or self.cut or self.set_aside or self.schedules or self.cut_reminders
        )

    def __str__(self) -> str:
        return counts_of(self.items, self.schedules)

    def add(self, plan: DeletionCascade) -> None:
        self.items += (
            item
            for ref, item in plan.doomed.items()
            if ref.kind is not Kind.PASSAGE or ref in plan.documents
        )
        self.documents += plan.documents.values()
        self.cut += (item for ref, item in plan.rewritten.items() if ref not in plan.doomed)
        for item, hold in plan.holds():
            if isinstance(item, Message) and item.id == hold.root_id:
                self.set_aside.append(item)
                self.group_id = hold.group_id


@dataclass(slots=True)
class Deletion:
    """One deletion. Add items to `cascade`; `forgotten` is filled when it ends."""

    session: Session
    cascade: DeletionCascade
    forgotten: Forgotten
    conversation_ids: set[int] = field(default_factory=set)
    """Those whose summaries must be written again."""
    words: Words = frozenset()
    """All the words that were forgotten."""
    authors: list[str] = field(default_factory=list)
    """The identities whose cached posts must go."""
    has_steps: bool = False
    """Its items were only hidden, and `DeletionSteps` must delete them."""
    keeps_schedules: bool = False
    """Set if nobody asked for the messages to go, so that their schedules must stay."""

    async def delete(self, *, at_most: float = inf) -> None:
        """Carry out the plan, and start a new one. More items than `at_most` are only hidden."""
        plan, session = self.cascade, self.session
        await plan.follow()
        if not self.keeps_schedules:
            await self.delete_schedules(await schedules_of(session, plan.doomed.values()))
            await plan.follow()
        words, holds = plan.words, plan.holds()
        self.cascade, self.words = DeletionCascade(session), self.words | words
        self.forgotten.add(plan)
        doomed = list(plan.doomed.values())
        rewritten = [item for ref, item in plan.rewritten.items() if ref not in plan.doomed]
        released = await set_aside.release(
            session, [m.id for m in doomed if isinstance(m, Message)]
        )
        for ref, sources in plan.dropped_sources.items():
            if ref not in plan.doomed:
                await provenance.drop_sources(session, ref, sources)
        if len(doomed) > at_most:
            await pending_deletions.add(session, plan.doomed)
            self.has_steps, doomed = True, []
        await removal.delete(session, doomed)
        for document in plan.documents.values():
            if document.post_id:  # Its thread still shows the file, which must not be read unasked.
                files = tombstones.of_files(document.post_id)
                await tombstones.add(session, document.first.channel_id, [files])
        await removal.rewrite(session, rewritten)
        await set_aside.add(session, holds)
        for note in rewritten:
            if isinstance(note, Memory):
                await _clean_label(session, note, words - word_forms(note.text))
        unusable = [*doomed, *released, *(item for item, _ in holds)]
        self.conversation_ids |= {m.conversation_id for m in unusable if isinstance(m, Message)}
        self.conversation_ids |= plan.changed_conversations

    def drop_plan(self) -> None:
        """Start again with an empty plan."""
        self.cascade = DeletionCascade(self.session)

    async def delete_channels(self, ids: set[int]) -> None:
        await self.stop_schedules(await schedules.in_channels(self.session, ids))
        await self.delete_schedules(await schedules.from_channels(self.session, ids))
        self.cascade.delete(await removal.contents_of_channels(self.session, ids))
        await self.delete()
        await places.delete_channels(self.session, ids)

    async def withdraw_posts(self, channel_id: int, posts: Collection[str], at: datetime) -> None:
        """Remove what was taken from these unstored posts, as they were at time `at`."""
        for citation in await provenance.citations_of_posts(self.session, channel_id, posts, at):
            await self.cascade.drop_source(citation.item, citation.source)
        found = await schedules.from_posts(self.session, channel_id, posts)
        await self.delete_schedules({schedule for schedule, _ in found})

    async def delete_schedules(self, doomed: Collection[Schedule]) -> None:
        """Delete schedules, and cut what replies repeated of them."""
        for schedule in doomed:
            await self._drop_echoes(schedule)
        await schedules.delete(self.session, doomed)
        self.forgotten.schedules += doomed

    async def stop_schedules(self, orphaned: Collection[Schedule]) -> None:
        """Keep only a notice, for its owner, of each waiting schedule whose place was deleted."""
        await self.delete_schedules([s for s in orphaned if s.state is not State.WAITING])
        for schedule in (s for s in orphaned if s.state is State.WAITING):
            await self._drop_echoes(schedule)
            await schedules.strip(self.session, schedule, CHANNEL_DELETED)
            self.forgotten.cut_reminders += 1

    async def _drop_echoes(self, schedule: Schedule) -> None:
        for citation in await schedules.echoes_of(self.session, schedule):
            await self.cascade.drop_source(citation.item, citation.source)


async def schedules_of(session: Session, items: Iterable[Item]) -> set[Schedule]:
    """Return the schedules that go with any of these messages."""
    posts, found = defaultdict(list), set[Schedule]()
    for item in items:
        if isinstance(item, Message):
            posts[item.channel_id].append(item.post_id)
    for channel_id, post_ids in posts.items():
        found.update(s for s, _ in await schedules.from_posts(session, channel_id, post_ids))
    return found


def kind_name(item: Item) -> str:
    """Name what forgetting an item deletes, which for a passage is its whole document."""
    return "document" if item.ref.kind is Kind.PASSAGE else item.ref.kind


def counts_of(items: Collection[Item], scheduled: Collection[Schedule] = ()) -> str:
    """Count items by kind, as in "1 fact and 2 replies"."""
    counts = Counter(
        "reply" if isinstance(item, Message) and item.person_id is None else kind_name(item)
        for item in items
    )
    names = {
        Kind.FACT: "",
        Kind.NOTE: "",
        "document": "",
        Kind.DECISION: "",
        Kind.MESSAGE: "",
        "reply": "replies",
        Kind.SUMMARY: "summaries",
    }
    parts = [counted(counts[kind], kind, many) for kind, many in names.items() if counts[kind]]
    parts += (counted(count, kind) for kind, count in Counter(s.kind for s in scheduled).items())
    return listed(parts) or "nothing"


async def _clean_label(session: Session, note: Memory, words: Words) -> None:
    """Take forgotten words out of a note's title and keywords, and keep the rest."""
    if not words:
        return
    title = (await memories.unfiltered(session, note.id) or note).title
    keywords = (await memories.keywords_of(session, [note.id]))[note.id]
    kept = [keyword for keyword in keywords if not words & word_forms(keyword.word)]
    fresh = counted_label(note.text)
    title = fresh.title if words & word_forms(title) else title
    await store_label(session, note.id, Label(title, kept or fresh.keywords))
    # A label that the model is writing now is of the old text.
    if job := await jobs.find(session, jobs.LABEL, note.id):
        await jobs.enqueue(session, jobs.LABEL, [note.id], job.run_at)
