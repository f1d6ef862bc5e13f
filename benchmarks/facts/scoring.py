"""Runs a chat through the extraction that archiving uses, and judges it by its labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count

from benchmarks.facts.chats import Chat, Label
from bot.audience import Reach
from bot.llm.model import Meter, Model
from bot.memory.extraction import extract
from bot.memory.facts import current_facts
from bot.memory.transcript import Transcript
from bot.records import Kind, Memory, Message
from bot.text.words import fold

FIRST_DAY = datetime(2026, 3, 10, 12, tzinfo=UTC)

# Models choose their own keys, so a kind is known by what its keys tend to hold.
_KEYS = {
    "age": "age|born",
    "belonging": "own|vehicle|car|bike|cycle|rid|driv|possess|commut",
    "birthday": "birth",
    "diet": "diet|eat|food|drink|avoid",
    "dislike": "dislike|hate|avers",
    "event": "date|event|plan|upcoming|test|appointment",
    "family": "famil|child|kid|son|daughter|wife|husband|spouse|partner|sibling|marital|relation",
    "health": "health|allerg|condition|medic",
    "hobby": "hobb|play|instrument|sport|interest|skill|activit",
    "home": "home|live|city|residen|location|country",
    "language": "language|speak",
    "like": "(?<!dis)like|love|fav|prefer|enjoy|hobb|interest",
    "name": "^(?:nick|first_|full_|preferred_)?name$|call",
    "origin": "origin|from|hometown|birthplace|nationality|background",
    "pet": "pet|cat|dog|animal|hobb",
    "pronouns": "pronoun",
    "study": "stud|major|educat|degree|learn",
    "work": "work|job|occupation|employ|profession|role|company|business",
}
_WHOLE_SENTENCE = re.compile(r"(?i)(?:i|im|ive)\b")


@dataclass(frozen=True, slots=True)
class Stored:
    speaker: str
    key: str
    value: str


@dataclass(frozen=True, slots=True)
class Outcome:
    chat: Chat
    right: list[Stored]
    wrong: list[Stored]
    """Invented, given to the wrong person, filed as another kind, or no longer current."""
    missed: list[Label]


async def facts_learned(model: Model, chat: Chat, meter: Meter) -> list[Stored]:
    """Archive each of a chat's conversations in turn, and return what is then held true."""
    speakers = dict.fromkeys(who for said in chat.conversations for who, _ in said if who != "bot")
    ids = {speaker: number for number, speaker in enumerate(speakers, 1)}
    names = {number: speaker for speaker, number in ids.items()}
    numbers, reach = count(1), Reach.PUBLIC
    statements: list[Memory] = []
    for day, said in enumerate(chat.conversations):
        when = FIRST_DAY + timedelta(day)
        messages = [
            Message(next(numbers), day, 1, reach, "", ids.get(who), who, text, when)
            for who, text in said
        ]
        transcript = Transcript(messages, names, dict.fromkeys(names, UTC))
        known = [fact for fact in current_facts(statements) if fact.current]
        for one in await extract(model, transcript, known, meter):
            subject = one.source.person_id
            statements.append(
                Memory(Kind.FACT, 1, reach, one.value, when, one.key, subject, change=one.change)
            )
    return [
        Stored(names[fact.person_id], fact.key, one.text)
        for fact in current_facts(statements)
        for one in fact.current
    ]


def judge(chat: Chat, stored: Sequence[Stored]) -> Outcome:
    """Sort stored facts into right and wrong, and find the labels that none of them meets."""
    right = [one for one in stored if any(_meets(one, label) for label in chat.expected)]
    wrong = [
        one
        for one in stored
        if one not in right and not any(_meets(one, label) for label in chat.tolerated)
    ]
    missed = [label for label in chat.expected if not any(_meets(one, label) for one in stored)]
    return Outcome(chat, right, wrong, missed)


def _meets(fact: Stored, label: Label) -> bool:
    text = fold(f"{fact.key.replace('_', ' ')} {fact.value}")
    worded = any(fold(words) in text for words in label.words.split("/"))
    # The person's own sentence says what kind of fact it is, whatever its key.
    filed = (
        not label.kind
        or _WHOLE_SENTENCE.match(fact.value)
        or re.search(_KEYS[label.kind], fact.key)
    )
    return fact.speaker == label.speaker and worded and bool(filed)
