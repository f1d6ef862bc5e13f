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
from bot.memory.fact_storage import FactStorage
from bot.memory.facts import Fact, current_facts, within_budget
from bot.memory.summaries import summarise
from bot.memory.transcript import Transcript, distinct_names
from bot.records import Conversation, Kind, Memory
from bot.spending import Bill, Spending
from bot.store import (
    conversations,
    edits,
    jobs,
    memories,
    messages,
    people,
    places,
    provenance,
    removal,
)
from bot.store.database import Database, Session
from bot.store.jobs import Job


@dataclass(frozen=True, slots=True)
class _Inputs:
    conversation: Conversation
    space_id: int
    transcript: Transcript
    known: list[Fact]
    edited: dict[int, bool]
    log_position: int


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
        known, _ = within_budget(
            current_facts(statements if unchanged else ()),
            " ".join(message.text[:1000] for message in said if message.person_id),
            self.model.traits.prompt_characters // 8,
        )
        transcript = Transcript(said, names, zones)
        return _Inputs(conversation, space.id, transcript, known, edited, log_position)

    async def _ask(self, inputs: _Inputs, bill: Bill) -> tuple[str, list[Extracted]]:
        conversation, transcript = inputs.conversation, inputs.transcript
        summary = await summarise(self.model, transcript, bill.meter, story=conversation.story)
        if conversation.story or not conversation.draws_facts:
            return summary, []
        after = min([conversation.mined_to, *(message_id - 1 for message_id in inputs.edited)])
        findings = await extract(self.model, transcript, inputs.known, bill.meter, after=after)
        return summary, [
            finding
            for finding in findings
            if finding.source.id > conversation.mined_to or finding.source.id in inputs.edited
        ]

    async def _commit(
        self, job: Job, inputs: _Inputs, summary: str, findings: list[Extracted]
    ) -> datetime | None:
        said = inputs.transcript.messages
        last_id = max(inputs.conversation.mined_to, *(message.id for message in said))
        shown = {item.ref for fact in inputs.known for item in fact.current}
        shown |= {message.ref for message in said}
        async with self.database.write() as session:
            if await removal.changed_since(session, inputs.log_position, shown):
                return self.clock()
            if await jobs.finish(session, job):
                await _store_summary(session, inputs, summary)
                storage = FactStorage(session, inputs.known, inputs.edited, self.clock())
                await storage.store(said, findings)
                await edits.mark_read(session, set(inputs.edited))
                await conversations.mark_archived(session, job.subject, last_id)
        return None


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
