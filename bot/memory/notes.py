"""Saved notes, and the keyword matching behind Memory Assist."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from bot.audience import Audience
from bot.clock import Clock
from bot.context import ChannelContext, SpeakerContext
from bot.errors import InputError, NotFoundError, StorageError
from bot.llm.model import Model, ModelError
from bot.memory.note_keywords import (
    Label,
    counted_label,
    keyword_terms,
    message_terms,
    model_label,
    score,
)
from bot.memory.write_rules import refuse_if_may_not_share, require_on_record
from bot.records import Keyword, Kind, Memory, Source
from bot.spending import Bill, Spending
from bot.store import jobs, memories, places, provenance, tombstones
from bot.store.database import Database, Session
from bot.store.jobs import Job
from bot.text.cleaning import storable
from bot.text.secrets import masked
from bot.text.tracing import fingerprint, matching, word_forms

NOTE_LIMIT = 40_000
NOTES_LIMIT = 10_000
LABEL_WAIT = timedelta(seconds=20)
SCANNED_CHARACTERS = 8000


@dataclass(frozen=True, slots=True)
class NoteDraft:
    """Text to save. It has the audience of the channel that it comes from."""

    scene: ChannelContext
    text: str
    sources: Sequence[Source] = ()
    written_at: datetime | None = None
    link: str = ""


@dataclass(frozen=True, slots=True)
class Note:
    """A note and its keywords."""

    memory: Memory
    keywords: Sequence[Keyword]


@dataclass(frozen=True, slots=True)
class Scored:
    """A note and its score for a message."""

    memory: Memory
    score: float


@dataclass(frozen=True, slots=True)
class Notes:
    """Saves, reads and labels notes."""

    database: Database
    model: Model
    spending: Spending
    clock: Clock
    _labelling: set[asyncio.Task[None]] = field(default_factory=set)

    async def keep(
        self,
        visit: SpeakerContext,
        draft: NoteDraft,
        *,
        for_everyone: bool = False,
        wait: timedelta = LABEL_WAIT,
        return_within: timedelta | None = None,
    ) -> Note:
        """Store a note and `wait` for its label. After that, a background job labels it.

        With `return_within`, the caller gets the note sooner, and the waiting goes on without it.
        """
        if for_everyone:
            refuse_if_may_not_share(visit, draft.scene.space)
        note = _note_from(visit, draft, self.clock())
        async with self.database.write() as session:
            await require_on_record(session, visit.person.id)
            await _check_sources(session, draft.sources)
            await memories.check_room(session, note, NOTES_LIMIT)
            note = await memories.add(session, replace(note, for_everyone=for_everyone))
            await provenance.cite(session, note.ref, _sources_of(note, draft), self.clock())
            await store_label(session, note.id, counted_label(note.text))
            await jobs.enqueue(session, jobs.LABEL, [note.id], self.clock() + wait)
            job = await jobs.find(session, jobs.LABEL, note.id)
        if job and return_within:
            task = asyncio.create_task(self._label_within(job, wait))
            self._labelling.add(task)
            task.add_done_callback(self._labelling.discard)
            await asyncio.wait([task], timeout=return_within.total_seconds())
        elif job and wait:
            await self._label_within(job, wait)
        return await self.get(note.id)

    async def awaits_label(self, note_id: int) -> bool:
        """Return whether the model may soon give a note its title and keywords."""
        async with self.database.read() as session:
            job = await jobs.find(session, jobs.LABEL, note_id)
        return job is not None and not job.failures and job.run_at <= self.clock() + LABEL_WAIT

    async def close(self) -> None:
        """Stop waiting for labels. Their jobs stay."""
        for task in self._labelling:
            task.cancel()
        await asyncio.gather(*self._labelling, return_exceptions=True)

    async def get(self, note_id: int) -> Note:
        """Return a note. The caller must check who may see it."""
        async with self.database.read() as session:
            memory = await memories.unfiltered(session, note_id)
            keywords = await memories.keywords_of(session, [note_id])
        if memory is None:
            raise NotFoundError("That note has been forgotten.")
        return Note(memory, keywords[note_id])

    async def usable(self, audience: Audience, limit: int = NOTES_LIMIT) -> list[Note]:
        """Return the notes that the speaker can use here, newest first."""
        async with self.database.read() as session:
            return await with_keywords(session, await memories.notes(session, audience, limit))

    async def relabel(self, note_id: int, label: Label) -> None:
        """Set a note's label manually."""
        async with self.database.write() as session:
            if await memories.unfiltered(session, note_id):
                await jobs.cancel(session, jobs.LABEL, note_id)
                await store_label(session, note_id, label)

    async def label(self, job: Job) -> datetime | None:
        """Label a note with the background model."""
        async with self.database.read() as session:
            note = await memories.unfiltered(session, job.subject)
            channel = note and await places.channel(session, note.channel_id)
        label = None
        if note and note.person_id and channel:
            if cap := await self.spending.cap_reached(channel.space_id, note.person_id):
                return cap.resets_at
            bill = Bill(channel.space_id, [note.person_id])
            try:
                label = await model_label(self.model, note.text, bill.meter)
            finally:
                await self.spending.record(bill)
        async with self.database.write() as session:
            finished = await jobs.finish(session, job)
            if finished and label and await memories.unfiltered(session, job.subject):
                await store_label(session, job.subject, label)
        return None

    async def _label_within(self, job: Job, wait: timedelta) -> None:
        try:
            async with asyncio.timeout(wait.total_seconds()):
                await self.label(job)
        except (ModelError, StorageError, TimeoutError):
            return  # The worker runs the job when it is due.


async def best_for(session: Session, audience: Audience, message: str) -> list[Scored]:
    """Return the notes that match a message, by score and then newest first."""
    words = message_terms(message[:SCANNED_CHARACTERS])
    found = await memories.notes_with(session, audience, set(words))
    keywords = await memories.keywords_of(session, [note.id for note in found]) if found else {}
    scored = [Scored(note, points) for note in found if (points := score(keywords[note.id], words))]
    return sorted(scored, key=lambda match: (-match.score, -match.memory.id))


async def with_keywords(session: Session, notes: Sequence[Memory]) -> list[Note]:
    keywords = await memories.keywords_of(session, [note.id for note in notes])
    return [Note(note, keywords[note.id]) for note in notes]


async def store_label(session: Session, note_id: int, label: Label) -> None:
    heads = {keyword: keyword_terms(keyword.word)[0] for keyword in label.keywords}
    await memories.label(session, note_id, label.title, heads)


def _note_from(visit: SpeakerContext, draft: NoteDraft, now: datetime) -> Memory:
    if len(draft.text) > NOTE_LIMIT:
        raise InputError(f"A note can have up to {NOTE_LIMIT:,} characters. Save a shorter part.")
    if not (text := masked(storable(draft.text))):
        raise InputError("There is no text to save. Pick a message that has some.")
    return Memory(
        Kind.NOTE,
        draft.scene.channel.id,
        draft.scene.reach,
        text,
        draft.written_at or now,
        person_id=visit.person.id,
        own_words=all(source.author in ("", visit.identity) for source in draft.sources),
        link=draft.link,
    )


def _sources_of(note: Memory, draft: NoteDraft) -> list[Source]:
    """Keep no trace of a post's words that the saver left out."""
    words = word_forms(note.text)
    return [
        source._replace(shared_words=fingerprint(matching(source.shared_words, words)))
        if source.shared_words
        else source
        for source in draft.sources
    ]


async def _check_sources(session: Session, sources: Sequence[Source]) -> None:
    posts = {source.post_id for source in sources}
    if sources and await tombstones.among(session, sources[0].channel_id, posts):
        raise InputError("That message was forgotten or is off the record, so I cannot save it.")
