"""The job that follows a conversation's end: its summary is written, and its facts extracted.

The results commit together with the job's removal. Forgetting any of the conversation's messages
meanwhile voids the job's claim, so nothing is stored that rests on words that have gone.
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
class _Material:
    conversation: Conversation
    space_id: int
    transcript: Transcript
    known: list[Fact]


class Archiver:
    def __init__(
        self, database: Database, settings: Settings, model: Model, spending: Spending, clock: Clock
    ) -> None:
        self._database = database
        self._settings = settings
        self._model = model
        self._spending = spending
        self._clock = clock

    async def archive(self, job: Job) -> datetime | None:
        async with self._database.read() as session:
            material = await self._read(session, job.subject)
        if material is None:
            async with self._database.write() as session:
                await jobs.finish(session, job)
            return None
        if cap := await self._spending.cap_reached(material.space_id):
            return cap.resets_at
        bill = Bill(material.space_id, material.transcript.names)
        try:
            summary, findings = await self._ask(material, bill)
        finally:
            await self._spending.settle(bill)
        return await self._commit(job, material, summary, findings)

    async def _read(self, session: Session, conversation_id: int) -> _Material | None:
        conversation = await conversations.get(session, conversation_id)
        channel = conversation and await places.channel(session, conversation.channel_id)
        space = channel and await places.space(session, channel.space_id)
        said = await messages.whole(session, conversation_id)
        names = distinct_names((message.person_id, message.author) for message in said)
        if not (conversation and channel and space and names):
            return None
        speakers = await people.get(session, names)
        zones = {one: zone_of(speakers[one], space, self._settings) for one in names}
        statements = await memories.facts_about(session, audience_of(channel, None), set(names))
        # What the channel may hear now is no guide to a conversation from before it changed.
        unchanged = conversation.reach is reach_of(channel.visibility)
        known, _ = within_budget(
            current_facts(statements if unchanged else ()),
            " ".join(message.text[:1000] for message in said if message.person_id),
            self._model.traits.prompt_characters // 8,
        )
        return _Material(conversation, space.id, Transcript(said, names, zones), known)

    async def _ask(self, material: _Material, bill: Bill) -> tuple[str, list[Extracted]]:
        conversation, transcript = material.conversation, material.transcript
        summary = await summarise(self._model, transcript, bill.meter, story=conversation.story)
        if conversation.story:
            return summary, []
        return summary, await extract(
            self._model, transcript, material.known, bill.meter, after=conversation.mined_to
        )

    async def _commit(
        self, job: Job, material: _Material, summary: str, findings: list[Extracted]
    ) -> datetime | None:
        said = material.transcript.messages
        shown = {one.ref for fact in material.known for one in fact.current}
        shown |= {message.ref for message in said}
        async with self._database.write() as session:
            if await removal.missing(session, shown):
                return self._clock()
            if await jobs.finish(session, job):
                await _store_summary(session, material, summary)
                for finding in findings:
                    await self._store_fact(session, finding, material.known)
                await conversations.mark_archived(session, job.subject, max(m.id for m in said))
        return None

    async def _store_fact(self, session: Session, finding: Extracted, known: list[Fact]) -> None:
        message, now = finding.source, self._clock()
        cited = await provenance.drawn_from_posts(
            session, message.channel_id, [message.post_id], now
        )
        # The person may have had this very statement remembered on the spot.
        if any(
            isinstance(one, Memory)
            and (one.kind, one.change is Change.DROP) == (Kind.FACT, finding.change is Change.DROP)
            and one.stated_at != message.sent_at
            and contains_terms(finding.value, one.text)
            for one in cited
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
            # It repeats the value that it ends, so it must go when that value's source does.
            ended = [one.id for old in known for one in old.current if one.text == finding.value]
            sources += await provenance.sources_of(session, ended)
        await provenance.cite(session, (await memories.add(session, fact)).ref, sources, now)


async def _store_summary(session: Session, material: _Material, text: str) -> None:
    conversation, first = material.conversation, material.transcript.messages[0]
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
