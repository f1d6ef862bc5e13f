"""Summarises an ended conversation and extracts its decisions and facts.

The results commit together with the job's removal. Forgetting one of the messages meanwhile cancels
the job's claim, so nothing based on deleted text is stored.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from bot.audience import Audience, reach_of
from bot.clock import Clock
from bot.config.settings import Settings
from bot.context import audience_of, zone_of
from bot.llm.model import Model
from bot.memory.archive_results import Results, around_refusals
from bot.memory.decision_extraction import ExtractedDecision
from bot.memory.decision_storage import DecisionStorage, related_to
from bot.memory.decisions import DecisionHistory, terms_of
from bot.memory.extraction import extract
from bot.memory.fact_storage import FactStorage
from bot.memory.facts import Fact, select_facts
from bot.memory.summaries import summarise, summarise_with_decisions
from bot.memory.transcript import Transcript, distinct_names
from bot.records import Conversation, Kind, Memory, Message
from bot.spending import Bill, Spending
from bot.store import (
    conversations,
    edits,
    jobs,
    memories,
    messages,
    outside_tools,
    people,
    places,
    provenance,
    removal,
)
from bot.store.database import Database, Session
from bot.store.jobs import Job
from bot.text.grounding import notable_terms


@dataclass(frozen=True, slots=True)
class _Inputs:
    conversation: Conversation
    space_id: int
    transcript: Transcript
    known: list[Fact]
    edited: dict[int, bool]
    log_position: int
    decisions_audience: Audience | None
    """Whose decisions the model is shown. None if it is not asked for decisions."""
    related: Sequence[DecisionHistory]


@dataclass(frozen=True, slots=True)
class Archiver:
    """Runs the archive job."""

    database: Database
    settings: Settings
    model: Model
    spending: Spending
    clock: Clock

    async def archive(self, job: Job) -> datetime | None:
        async with self.database.read() as session:
            inputs = await self._read(session, job.subject)
        if inputs is None:
            async with self.database.write() as session:
                await jobs.finish(session, job)
            return None
        if cap := await self.spending.cap_reached(inputs.space_id):
            return cap.resets_at
        bill = Bill(inputs.space_id, inputs.transcript.names)
        try:
            results = await self._results(inputs, bill)
        finally:
            await self.spending.record(bill)
        return await self._commit(job, inputs, results)

    async def _read(self, session: Session, conversation_id: int) -> _Inputs | None:
        log_position = await removal.log_position(session)
        conversation = await conversations.get(session, conversation_id)
        channel = conversation and await places.channel(session, conversation.channel_id)
        space = channel and await places.space(session, channel.space_id)
        said = await messages.whole(session, conversation_id)
        names = distinct_names((message.person_id, message.author) for message in said)
        if not (conversation and channel and space and names):
            return None
        speakers = await people.get(session, names)
        zones = {person: zone_of(speakers[person], space, self.settings) for person in names}
        statements = await memories.facts_about(session, audience_of(channel, None), set(names))
        edited = await edits.unread_among(session, [message.id for message in said])
        if edited:
            # An edited message is read as if for the first time.
            stale = {
                citation.item.ref
                for citation in await provenance.citations_of(session, set(edited))
            }
            statements = [statement for statement in statements if statement.ref not in stale]
        # If the channel's visibility has changed, its current audience does not apply.
        unchanged = conversation.reach is reach_of(channel.visibility)
        known, _ = await select_facts(
            statements if unchanged else (),
            " ".join(message.text[:1000] for message in said if message.person_id),
            self.model.traits.prompt_characters // 8,
        )
        audience, related = None, []
        if not (conversation.story or self.model.traits.small):
            alone = Audience(channel.id, frozenset({conversation.reach}), None, None, None)
            audience = audience_of(channel, None) if unchanged else alone
            related = await related_to(session, audience, said)
        transcript = Transcript(await _without_outside_results(session, said), names, zones)
        return _Inputs(
            conversation, space.id, transcript, known, edited, log_position, audience, related
        )

    async def _results(self, inputs: _Inputs, bill: Bill) -> Results:
        results = await around_refusals(inputs.transcript, partial(self._ask, inputs, bill))
        if results is None and (inputs.known or inputs.related):
            # Every part was refused, so the cause may be the memories shown with each.
            bare = replace(inputs, known=[], related=())
            results = await around_refusals(inputs.transcript, partial(self._ask, bare, bill))
        return results or Results("", (), ())

    async def _ask(self, inputs: _Inputs, bill: Bill, transcript: Transcript) -> Results:
        conversation = inputs.conversation
        decided: list[ExtractedDecision] = []
        if inputs.decisions_audience:
            summary, decided = await summarise_with_decisions(
                self.model, transcript, inputs.related, bill.meter
            )
        else:
            summary = await summarise(self.model, transcript, bill.meter, story=conversation.story)
        if conversation.story or not conversation.draws_facts:
            return Results(summary, decided, [])
        # An edited message's facts may also rest on the messages before it.
        after = 0 if inputs.edited else conversation.mined_to
        findings = await extract(self.model, transcript, inputs.known, bill.meter, after=after)
        unread = [
            finding
            for finding in findings
            if any(m.id > conversation.mined_to or m.id in inputs.edited for m in finding.sources)
        ]
        return Results(summary, decided, unread)

    async def _commit(self, job: Job, inputs: _Inputs, results: Results) -> datetime | None:
        said, now = inputs.transcript.messages, self.clock()
        last_id = max(inputs.conversation.mined_to, *(message.id for message in said))
        shown = {item.ref for fact in inputs.known for item in fact.current}
        shown |= {message.ref for message in said}
        shown |= {history.current.memory.ref for history in inputs.related}
        async with self.database.write() as session:
            if await removal.changed_since(session, inputs.log_position, shown):
                return now
            if await _missed_a_decision(session, inputs, results.decisions):
                return now
            if await jobs.finish(session, job):
                await _store_summary(session, inputs, results.summary)
                await DecisionStorage(session, inputs.conversation, now).store(results.decisions)
                storage = FactStorage(session, inputs.known, inputs.edited, now)
                await storage.store(said, results.facts)
                await edits.mark_read(session, set(inputs.edited))
                await edits.mark_set_aside_unread(
                    session, job.subject, inputs.conversation.mined_to
                )
                await conversations.mark_archived(session, job.subject, last_id)
        return None


async def _without_outside_results(session: Session, said: Sequence[Message]) -> list[Message]:
    """Blank the replies that read an outside tool's result, which is no source of memory."""
    replies = [message.id for message in said if message.person_id is None]
    blanked = await outside_tools.with_results_among(session, replies)
    return [m._replace(text="(an answer)") if m.id in blanked else m for m in said]


async def _missed_a_decision(
    session: Session, inputs: _Inputs, decided: Sequence[ExtractedDecision]
) -> bool:
    """Tell whether another job has meanwhile stored a decision that one of these may replace."""
    new = ". ".join(f"{d.topic}. {d.outcome}" for d in decided if not d.replaces)
    if not (new and inputs.decisions_audience):
        return False
    words, here = notable_terms(new), inputs.conversation.channel_id
    seen = {history.current.series_id for history in inputs.related}
    related = await related_to(session, inputs.decisions_audience, inputs.transcript.messages)
    unseen = (history.current for history in related if history.current.series_id not in seen)
    return any(old.memory.channel_id == here or words & terms_of(old) for old in unseen)


async def _store_summary(session: Session, inputs: _Inputs, text: str) -> None:
    conversation, first = inputs.conversation, inputs.transcript.messages[0]
    if outdated := await memories.summary_of(session, conversation.id):
        await removal.delete(session, [outdated])
    if text and not await conversations.is_summary_dismissed(session, conversation.id):
        summary = Memory(
            Kind.SUMMARY,
            conversation.channel_id,
            conversation.reach,
            text,
            first.sent_at,
            conversation_id=conversation.id,
            link=first.link,
        )
        await memories.add(session, summary)
