"""Facts about people.

The store holds statements, and never overwrites one. What is current is worked out for each
audience from the statements that it may hear, in the order in which they were made. So the later
source wins, not the later job, and a move mentioned in a DM changes nothing in public.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta, tzinfo

import regex

from bot.audience import Audience
from bot.clock import Clock
from bot.context import SpeakerContext
from bot.errors import InputError
from bot.memory.write_rules import refuse_in_story, require_on_record
from bot.records import Change, Kind, Memory, Source
from bot.store import memories, provenance
from bot.store.database import Database
from bot.text.cleaning import one_line
from bot.text.secrets import masked
from bot.text.terms import all_terms, terms
from bot.text.words import fold

KEY_LIMIT = 60
VALUE_LIMIT = 500
STATEMENTS_LIMIT = 5000

_DAYS_AWAY = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1, "day after tomorrow": 2}
_RELATIVE_DAY = re.compile(rf"\b(?:the )?({'|'.join(_DAYS_AWAY)})\b")


@dataclass(slots=True)
class Fact:
    """All that one audience has heard about one key of one person."""

    person_id: int
    key: str
    current: list[Memory] = field(default_factory=list)
    past: list[Memory] = field(default_factory=list)

    @property
    def value(self) -> str | list[str]:
        values = [statement.text for statement in self.current]
        return values[0] if len(values) == 1 else values

    @property
    def size(self) -> int:
        return len(self.key) + sum(len(statement.text) + 4 for statement in self.current) + 4


def current_facts(statements: Iterable[Memory]) -> list[Fact]:
    """Fold statements, oldest first, into facts, in the order of their keys."""
    facts: dict[tuple[int, str], Fact] = {}
    for statement in statements:
        subject = (statement.person_id or 0, statement.title)
        fact = facts.setdefault(subject, Fact(*subject))
        others = [one for one in fact.current if not same_value(one, statement)]
        if statement.change is Change.SET:
            fact.past += others
            fact.current = [statement]
        elif statement.change is Change.ADD:
            fact.current = [*others, statement]
        else:
            fact.past += [one for one in fact.current if one not in others]
            fact.current = others
    return [facts[subject] for subject in sorted(facts)]


def same_value(one: Memory, other: Memory) -> bool:
    return fold(one.text) == fold(other.text)


def within_budget(
    facts: Sequence[Fact], message: str, budget: int
) -> tuple[list[Fact], list[Fact]]:
    """Split current facts into those that fit, by relevance and then by age, and the rest."""
    facts = [fact for fact in facts if fact.current]
    if sum(fact.size for fact in facts) <= budget:
        return facts, []
    asked = {*terms(message), "name", "nicknam", "pronoun"}

    def worth(fact: Fact) -> tuple[int, datetime]:
        return len(asked & all_terms(f"{fact.key} {fact.value}")), fact.current[-1].stated_at

    left_out = []
    for fact in sorted(facts, key=worth, reverse=True):
        if fact.size <= budget:
            budget -= fact.size
        else:
            left_out.append(fact)
    return [fact for fact in facts if fact not in left_out], left_out


def key_from(text: str) -> str:
    """Return the one spelling of a key: "Favourite Tea" is favourite_tea."""
    return "_".join(regex.findall(r"[\p{L}\p{M}\p{N}]+", text.casefold()))[:KEY_LIMIT]


def value_from(text: str, key: str, day: date) -> str:
    """Return a value fit to store, with "tomorrow" and its kin as dates, unless it is a title."""
    value = masked(one_line(text))
    if key.startswith("fav"):
        return value
    return _RELATIVE_DAY.sub(lambda found: str(day + timedelta(_DAYS_AWAY[found[1]])), value)


class Facts:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def about(self, audience: Audience, person_id: int) -> list[Fact]:
        async with self._database.read() as session:
            return current_facts(await memories.facts_about(session, audience, {person_id}))

    async def matching(self, audience: Audience, person_id: int, words: str) -> list[Memory]:
        """Return the person's current facts that share a word with these."""
        wanted = set(terms(words[:1000]))
        current = (one for fact in await self.about(audience, person_id) for one in fact.current)
        return [one for one in current if wanted & all_terms(f"{one.title} {one.text}")]

    async def state(
        self,
        visit: SpeakerContext,
        key: str,
        value: str,
        change: Change = Change.SET,
        sources: Sequence[Source] = (),
    ) -> Memory:
        """Store what a person says of themselves, for the audience of the place they said it in."""
        refuse_in_story(visit.scene)
        now, key = self._clock(), key_from(key)
        value = _checked_value(value, key, now.astimezone(visit.zone).date())
        statement = Memory(
            Kind.FACT,
            visit.scene.channel.id,
            visit.scene.reach,
            value,
            now,
            title=key,
            person_id=visit.person.id,
            change=change,
            own_words=True,
        )
        async with self._database.write() as session:
            await require_on_record(session, visit.person.id)
            await memories.check_room(session, statement, STATEMENTS_LIMIT)
            statement = await memories.add(session, statement)
            await provenance.cite(session, statement.ref, sources, now)
        return statement

    async def correct(self, old: Memory, value: str, zone: tzinfo) -> Memory:
        """Replace one value, for the audience that could hear the old one."""
        now = self._clock()
        value = _checked_value(value, old.title, now.astimezone(zone).date())
        new = replace(old, text=value, stated_at=now, link="")
        async with self._database.write() as session:
            await require_on_record(session, old.person_id or 0)
            await memories.check_room(session, new, STATEMENTS_LIMIT)
            written = []
            if old.change is Change.ADD:
                ended = await memories.add(session, replace(old, change=Change.DROP, stated_at=now))
                sources = await provenance.sources_of(session, [old.id])
                await provenance.cite(session, ended.ref, sources, now)
                written.append(ended.id)
            new = await memories.add(session, new)
            await memories.share_alike(session, [*written, new.id], old.id)
        return new


def _checked_value(text: str, key: str, day: date) -> str:
    value = value_from(text, key, day)
    if not key or not 0 < len(value) <= VALUE_LIMIT:
        raise InputError(
            f"A fact needs a key, such as nickname, and a value of 1 to {VALUE_LIMIT} characters."
        )
    return value
