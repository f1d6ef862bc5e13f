"""Extracts what people state about themselves, clause by clause.

Values never come from the model. It is asked only to classify doubtful clauses.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from bot.llm.model import Meter, Model
from bot.memory.facts import Fact
from bot.memory.small_model import free_text
from bot.memory.small_model.assertions import asserted_clauses, sincere_messages
from bot.memory.small_model.patterns import ABOUT, Statement, plain, read_phrases
from bot.memory.small_model.retractions import ends
from bot.memory.small_model.word_lists import WEEKDAYS
from bot.memory.transcript import Transcript
from bot.records import Change, Message
from bot.text.lexicon import FUNCTION_WORDS, PLEASANTRIES
from bot.text.words import fold, split

MOST_QUESTIONS = 20
"""How many clauses of one conversation the model is asked about."""

MOST_STATEMENTS = 100
"""Beyond this, the text is probably a pasted list, and the rest is left to recall."""

_SHORT_ANSWER = 30
_ANSWER_BEGINS = {
    r"what(?:'s| is) your name": "I am",
    r"what (?:should|shall|can|may) I call you": "call me",
    r"where do you live": "I live in",
    r"where are you from": "I am from",
    r"how old are you": "I am",
    r"what(?:'s| is) your (favou?rite \w+)": r"my \1 is",
}
_EVASIONS = frozenset(("guess", "dunno", "secret", "none", "pass", "nowhere", "depends", "hard"))


async def read_statements(
    model: Model, transcript: Transcript, known: Sequence[Fact], meter: Meter, after: int
) -> list[tuple[Message, Statement]]:
    """Return the statements and retractions in the messages with ids above `after`, in order."""
    found: list[tuple[Message, Statement]] = []
    questions = 0
    for message, clause in _clauses(transcript.messages, after):
        simple, writer = plain(clause), message.person_id
        stated = _certain_statements(clause)
        if not stated and questions < MOST_QUESTIONS and free_text.is_possible(simple):
            questions += 1
            if await free_text.lasts(model, simple, meter):
                stated = [Statement(ABOUT, clause, Change.ADD)]
        found = [
            (source, old)
            for source, old in found
            if source.person_id != writer
            or old.change is Change.DROP
            or not ends(simple, stated, old)
        ]
        ended = (old for old in facts_of(writer, known) if ends(simple, stated, old))
        found += [(message, replace(old, change=Change.DROP)) for old in ended]
        found += [(message, _dated(new, transcript.local_time(message).date())) for new in stated]
        if len(found) >= MOST_STATEMENTS:
            break
    return found


def facts_of(person_id: int | None, known: Sequence[Fact]) -> list[Statement]:
    own = (fact for fact in known if fact.person_id == person_id)
    return [
        Statement(fact.key, memory.text, memory.change) for fact in own for memory in fact.current
    ]


def with_recent_facts(
    person_id: int, known: Sequence[Fact], unarchived: Sequence[Message]
) -> list[Statement]:
    """Return a person's current facts, with what they have plainly stated since."""
    current = facts_of(person_id, known)
    for message, clause in _clauses(unarchived, after=-1):
        if message.person_id == person_id and len(current) < len(known) + MOST_STATEMENTS:
            stated = _certain_statements(clause)
            replaced = {new.key for new in stated if new.change is Change.SET}
            kept = (old for old in current if old.key not in replaced and old not in stated)
            current = [old for old in kept if not ends(plain(clause), stated, old)] + stated
    return current


def _certain_statements(clause: str) -> list[Statement]:
    simple = plain(clause)
    whole = [Statement(ABOUT, clause, Change.ADD)] if free_text.is_evident(simple) else []
    return read_phrases(simple) or whole


def _clauses(messages: Sequence[Message], after: int) -> Iterator[tuple[Message, str]]:
    asked = {
        answer.id: question.text
        for before, question, answer in zip(messages, messages[1:], messages[2:], strict=False)
        if question.person_id is None and before.person_id == answer.person_id
    }
    for message in sincere_messages(messages):
        if message.id > after:
            text = _complete_answer(message.text, asked.get(message.id, ""))
            yield from ((message, clause) for clause in asserted_clauses(text))


def _complete_answer(answer: str, question: str) -> str:
    """Expand a short answer such as "Wren" to a sentence, if the bot has just asked for it."""
    small_words = FUNCTION_WORDS | PLEASANTRIES | _EVASIONS
    if question and len(answer) <= _SHORT_ANSWER and small_words.isdisjoint(split(fold(answer))):
        for pattern, beginning in _ANSWER_BEGINS.items():
            if found := re.search(rf"(?i){pattern}\?\W*\Z", question[-200:]):
                return f"{found.expand(beginning)} {answer}"
    return answer


def _dated(statement: Statement, day: date) -> Statement:
    """Replace a weekday in an appointment with the date of the next such day."""
    value = statement.value.lower()
    if not statement.key.endswith(("_date", "birthday")):
        return statement
    if value in WEEKDAYS:
        ahead = (WEEKDAYS.index(value) - day.weekday() - 1) % 7 + 1
        return replace(statement, value=str(day + timedelta(ahead)))
    return replace(statement, value=value) if "tomorrow" in value else statement
