"""Summarises an ended conversation and extracts its facts.

The results commit together with the job's removal. Forgetting one of the messages meanwhile cancels
the job's claim, so nothing based on deleted text is stored.
"""

from dataclasses import dataclass
from datetime import datetime

from bot.audience import reach_of
from bot.clock import Clock
from bot.config.settings import Settings
from bot.context import audience_of, zone_of
from bot.llm.model import Model
from bot.memory.extraction import Extracted, extract
from bot.memory.facts import Fact, current_facts, within_budget
from bot.memory.summaries import summarise
from bot.memory.transcript import Transcript, distinct_names
from bot.records import Change, Conversation, Kind, Memory, Source
from bot.spending import Bill, Spending
from bot.store import conversations, jobs, memories, messages, people, places, provenance, removal
from bot.store.database import Database, Session
from bot.store.jobs import Job
from bot.text.terms import contains_terms


@dataclass(frozen=True, slots=True)
class _Inputs:
    conversation: Conversation
    space_id: int
    transcript: Transcript
    known: list[Fact]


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
            summary, findings = await self._ask(inputs, bill)
        finally:
            await self.spending.record(bill)
        return await self._commit(job, inputs, summary, findings)

    async def _read(self, session: Session, conversation_id: int) -> _Inputs | None:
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
        # If the channel's visibility has changed, its current audience does not apply.
        unchanged = conversation.reach is reach_of(channel.visibility)
        known, _ = within_budget(
            current_facts(statements if unchanged else ()),
            " ".join(message.text[:1000] for message in said if message.person_id),
            self.model.traits.prompt_characters // 8,
        )
        return _Inputs(conversation, space.id, Transcript(said, names, zones), known)

    async def _ask(self, inputs: _Inputs, bill: Bill) -> tuple[str, list[Extracted]]:
        conversation, transcript = inputs.conversation, inputs.transcript
        summary = await summarise(self.model, transcript, bill.meter, story=conversation.story)
        if conversation.story or not conversation.draws_facts:
            return summary, []
        return summary, await extract(
            self.model, transcript, inputs.known, bill.meter, after=conversation.mined_to
        )

    async def _commit(
        self, job: Job, inputs: _Inputs, summary: str, findings: list[Extracted]
    ) -> datetime | None:
        said = inputs.transcript.messages
        last_id = max(message.id for message in said)
        shown = {item.ref for fact in inputs.known for item in fact.current}
        shown |= {message.ref for message in said}
        async with self.database.write() as session:
            if await removal.missing(session, shown):
                return self.clock()
            if await jobs.finish(session, job):
                await _store_summary(session, inputs, summary)
                for finding in findings:
                    await self._store_fact(session, finding, inputs.known)
                await conversations.mark_archived(session, job.subject, last_id)
        return None

    async def _store_fact(self, session: Session, finding: Extracted, known: list[Fact]) -> None:
        message, now = finding.source, self.clock()
        cited = await provenance.drawn_from_posts(
            session, message.channel_id, [message.post_id], now
        )
        # Skip a fact that was already saved from this message during the conversation.
        if any(
            isinstance(item, Memory)
            and (item.kind, item.change is Change.DROP)
            == (Kind.FACT, finding.change is Change.DROP)
            and item.stated_at != message.sent_at
            and contains_terms(finding.value, item.text)
            for item in cited
        ):
            return
        fact = Memory(
            Kind.FACT,
            message.channel_id,
            message.reach,
            finding.value,
            message.sent_at,
            title=finding.key,
            person_id=message.person_id,
            change=finding.change,
            own_words=True,
            link=message.link,
        )
        sources = [Source(message.channel_id, message.post_id, "")]
        if finding.change is Change.DROP:
            # A drop repeats the old value, so it must be deleted with that value's source.
            ended = [item.id for old in known for item in old.current if item.text == finding.value]
            sources += await provenance.sources_of(session, ended)
        await provenance.cite(session, (await memories.add(session, fact)).ref, sources, now)


async def _store_summary(session: Session, inputs: _Inputs, text: str) -> None:
    conversation, first = inputs.conversation, inputs.transcript.messages[0]
    if outdated := await memories.summary_of(session, conversation.id):
        await removal.delete(session, [outdated])
    if text:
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
