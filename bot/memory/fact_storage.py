"""Stores the facts that archiving extracted, beside those that are already known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from bot.audience import Reach
from bot.memory.extraction import Extracted
from bot.memory.facts import Fact, current_facts, same_value
from bot.records import Change, Kind, Memory, Message, Source
from bot.store import memories, provenance, removal
from bot.store.database import Session
from bot.text.terms import contains_terms
from bot.text.tracing import Edit


@dataclass(frozen=True, slots=True)
class FactStorage:
    """Stores one conversation's facts, within the archive job's transaction."""

    session: Session
    known: Sequence[Fact]
    edited: Mapping[int, bool]
    """The messages that were read again, each with whether its facts are limited to DMs."""
    now: datetime
    _kept_to_dms: set[int] = field(default_factory=set, init=False)

    async def store(self, said: Sequence[Message], findings: Sequence[Extracted]) -> None:
        for message in said:
            stated = [finding for finding in findings if message in finding.sources]
            if stated or message.id in self.edited:
                await self._store_from(message, stated)

    async def _store_from(self, message: Message, findings: Sequence[Extracted]) -> None:
        citations = await provenance.citations_of(self.session, {message.id})
        earlier = {
            item: source
            for _, item, source in citations
            if isinstance(item, Memory) and item.kind is Kind.FACT
        }
        if self.edited.get(message.id) or any(fact.reach is Reach.DM for fact in earlier):
            self._kept_to_dms.add(message.id)
        confirmed: set[Memory] = set()
        for finding in findings:
            if same := {fact for fact in earlier if _says_the_same(fact, finding)}:
                confirmed |= same
                continue
            if message != finding.source:
                continue
            limited = any(source.id in self._kept_to_dms for source in finding.sources)
            fact = await self._add(finding, Reach.DM if limited else message.reach)
            for old in earlier:
                if (
                    old.title == fact.title
                    and not Edit.between(old.text, fact.text).changes_meaning
                ):
                    await memories.share_alike(self.session, [fact.id], old.id)
        if message.id in self.edited:
            # A source with an author was saved on request, and is not the extractor's to take back.
            extracted = (fact for fact, source in earlier.items() if source == _source(message))
            await self._retire([fact for fact in extracted if fact not in confirmed], message)

    async def _add(self, finding: Extracted, reach: Reach) -> Memory:
        message = finding.source
        fact = Memory(
            Kind.FACT,
            message.channel_id,
            reach,
            finding.value,
            message.sent_at,
            title=finding.key,
            person_id=message.person_id,
            change=finding.change,
            own_words=True,
            link=message.link,
        )
        sources = [_source(source) for source in finding.sources]
        if finding.change is Change.DROP:
            # A drop repeats the old value, so it must be deleted with that value's source.
            ended = [
                old.id for known in self.known for old in known.current if old.text == fact.text
            ]
            sources += (
                s for s in await provenance.sources_of(self.session, ended) if not s.restates
            )
        elif not finding.supporting and (restated := await self._restated_by(fact)):
            await provenance.cite(
                self.session, restated.ref, [sources[0]._replace(restates=True)], self.now
            )
            await memories.redate(
                self.session, restated.id, max(restated.stated_at, fact.stated_at)
            )
            return restated
        fact = await memories.add(self.session, fact)
        await provenance.cite(self.session, fact.ref, sources, self.now)
        return fact

    async def _restated_by(self, new: Memory) -> Memory | None:
        """Return the current statement that this one repeats, if both have the same audience."""
        statements = await memories.statements_of(self.session, new.person_id or 0, new.title)
        current = [old for fact in current_facts(statements) for old in fact.current]
        if new.change is Change.SET and len(current) > 1:
            return None
        alike = (
            old for old in current if (old.channel_id, old.reach) == (new.channel_id, new.reach)
        )
        return next((old for old in alike if same_value(old, new)), None)

    async def _retire(self, facts: Sequence[Memory], message: Message) -> None:
        """Delete facts that an edited message no longer states, unless another restates them."""
        for fact in facts:
            if any(s.restates for s in await provenance.sources_of(self.session, [fact.id])):
                await provenance.drop_sources(self.session, fact.ref, [_source(message)])
            else:
                await provenance.pass_uses(self.session, fact.ref, message.ref)
                await removal.delete(self.session, [fact])


def _source(message: Message) -> Source:
    return Source(message.channel_id, message.post_id, "")


def _says_the_same(fact: Memory, finding: Extracted) -> bool:
    """Tell whether a fact from this message was saved already, by a tool or an earlier reading."""
    if (fact.change is Change.DROP) != (finding.change is Change.DROP):
        return False
    saved_on_request = fact.stated_at != finding.source.sent_at
    same = same_value(fact, replace(fact, text=finding.value))
    return same or (saved_on_request and contains_terms(finding.value, fact.text))
