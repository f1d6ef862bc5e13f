"""Facts about people.

Statements are stored and never overwritten. Current values are computed for each audience from the
statements visible to it, in the order they were made. So the later message wins, whichever job ran
last, and a change mentioned in a DM has no effect in public.
"""

import asyncio
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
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

_FEW_STATEMENTS = 100
_DAYS_AWAY = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1, "day after tomorrow": 2}
_RELATIVE_DAY = re.compile(rf"\b(?:the )?({'|'.join(_DAYS_AWAY)})\b")


@dataclass(slots=True)
class Fact:
    """The statements about one key of one person that an audience can see."""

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
    by_subject: dict[tuple[int, str], list[Memory]] = defaultdict(list)
    for statement in statements:
        by_subject[statement.person_id or 0, statement.title].append(statement)
    return [
        Fact(*subject, *_current_and_past(by_subject[subject])) for subject in sorted(by_subject)
    ]


def _current_and_past(statements: Sequence[Memory]) -> tuple[list[Memory], list[Memory]]:
    current: dict[str, Memory] = {}
    past: list[Memory] = []
    for statement in statements:
        value = fold(statement.text) if len(statements) > 1 else ""
        same = current.pop(value, None)
        if statement.change is Change.SET:
            past += current.values()
            current = {value: statement}
        elif statement.change is Change.ADD:
            current[value] = statement
        elif same:
            past.append(same)
    return list(current.values()), past


def same_value(one: Memory, other: Memory) -> bool:
    return fold(one.text) == fold(other.text)


def values_by_name(facts: Sequence[Fact], names: Mapping[int, str]) -> dict[str, dict[str, object]]:
    return {
        name: {fact.key: fact.value for fact in facts if fact.person_id == person_id}
        for person_id, name in names.items()
    }


def within_budget(
    facts: Sequence[Fact], message: str, budget: int
) -> tuple[list[Fact], list[Fact]]:
    """Split current facts into those that fit, by relevance and then by age, and the rest."""
    facts = [fact for fact in facts if fact.current]
    if sum(fact.size for fact in facts) <= budget:
        return facts, []
    asked = {*terms(message), "name", "nicknam", "pronoun"}

    def priority(fact: Fact) -> tuple[int, datetime]:
        text = f"{fact.key} {fact.value}" if fact.size <= budget else fact.key
        return len(asked & all_terms(text)), fact.current[-1].stated_at

    left_out = []
    for fact in sorted(facts, key=priority, reverse=True):
        if fact.size <= budget:
            budget -= fact.size
        else:
            left_out.append(fact)
    omitted = {(fact.person_id, fact.key) for fact in left_out}
    return [fact for fact in facts if (fact.person_id, fact.key) not in omitted], left_out


async def select_facts(
    statements: Sequence[Memory], message: str, budget: int
) -> tuple[list[Fact], list[Fact]]:
    """Return `within_budget` of the current facts. Many statements are handled on a thread."""

    def select() -> tuple[list[Fact], list[Fact]]:
        return within_budget(current_facts(statements), message, budget)

    return select() if len(statements) <= _FEW_STATEMENTS else await asyncio.to_thread(select)


def key_from(text: str) -> str:
    """Normalise a key: "Favourite Tea" becomes favourite_tea."""
    return "_".join(regex.findall(r"[\p{L}\p{M}\p{N}]+", text.casefold()))[:KEY_LIMIT]


def value_from(text: str, key: str, day: date) -> str:
    """Normalise a value. Words like "tomorrow" become dates, except in favourites (titles)."""
    value = masked(one_line(text))
    if key.startswith("fav"):
        return value
    return _RELATIVE_DAY.sub(lambda found: str(day + timedelta(_DAYS_AWAY[found[1]])), value)


@dataclass(frozen=True, slots=True)
class Facts:
    """Reads and writes facts."""

    database: Database
    clock: Clock

    async def about(self, audience: Audience, person_id: int) -> list[Fact]:
        async with self.database.read() as session:
            statements = await memories.facts_about(session, audience, {person_id})
        return await asyncio.to_thread(current_facts, statements)

    async def matching(self, audience: Audience, person_id: int, words: str) -> list[Memory]:
        """Return the person's current facts that share a word with these."""
        wanted = set(terms(words[:1000]))
        facts = await self.about(audience, person_id)
        current = (statement for fact in facts for statement in fact.current)
        return await asyncio.to_thread(
            list, (item for item in current if wanted & all_terms(f"{item.title} {item.text}"))
        )

    async def state(
        self,
        visit: SpeakerContext,
        key: str,
        value: str,
        change: Change = Change.SET,
        sources: Sequence[Source] = (),
    ) -> Memory:
        """Store a person's statement, with the reach of the channel where it was made."""
        refuse_in_story(visit.scene)
        now, key = self.clock(), key_from(key)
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
        async with self.database.write() as session:
            await require_on_record(session, visit.person.id)
            await memories.check_room(session, statement, STATEMENTS_LIMIT)
            statement = await memories.add(session, statement)
            await provenance.cite(session, statement.ref, sources, now)
        return statement

    async def correct(self, old: Memory, value: str, zone: tzinfo) -> Memory:
        """Replace one value, keeping its audience."""
        now = self.clock()
        value = _checked_value(value, old.title, now.astimezone(zone).date())
        new = replace(old, text=value, stated_at=now, link="")
        async with self.database.write() as session:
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
