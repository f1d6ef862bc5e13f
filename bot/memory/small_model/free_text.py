"""Statements that match no pattern, such as "I keep bees". They are stored verbatim.

Rules pick the English clauses that may describe a habit or trait, and the model names each one's
topic. The topic only decides whether to keep the clause. It is wrong too often to be a key.
"""

import re
from typing import Literal

from pydantic import BaseModel

from bot.llm.model import Line, Meter, Model, Prompt
from bot.memory.small_model import word_lists as words
from bot.text.quoting import as_json

_MOST_WORDS = 14

_EVIDENT = re.compile(
    rf"(?i)I am {words.CONDITION}$|I am learning (?!a |so\b|to be\b|more\b|lots\b)\w"
    rf"|I (?:have|own) {words.COUNT} (?:\w+ )?"
    rf"(?:{words.ANIMAL}|{words.RELATIVE}|kid|child)(?:s|ren)?\b"
    rf"|I have (?:[\w-]+ ){{0,2}}{words.AILMENT}$|I (?:do not|never) (?:drink|smoke|drive)\b"
    r"|I (?:drive|ride|own) an? \w"
)
_POSSIBLE = re.compile(
    rf"(?i)I (?:never |often )?(?!{words.NO_HABIT}\b|not?\b|never\b|\w+ly\b)"
    r"[a-z]+ (?!\w+ing\b)\w"
    rf"|I (?:go \w+ing\b|(?:am|have) {words.COUNT} (?!few|little|lot|\w+ of)\w)"
    r"|I have been \w+ing .*\b(?:years|since \d+)\b"
)
_NEEDS_CONTEXT = re.compile(rf"(?i)\b(?:{words.POINTING}|{words.TEMPORARY})\b|[=_/{{}}\[\]<>@]")

_EXAMPLES = {
    "I drive a bus": "work",
    "I have a bad feeling": "mood",
    "I knit on Sundays": "hobby",
    "I have a dict of lists": "request",
    "I have twin boys": "family",
    "I take the point": "chat",
    "I have diabetes": "health",
    "I am a wreck": "mood",
    "I never drink milk": "health",
    "I click save and the app crashes": "request",
    "I own a kayak": "hobby",
    "I stand corrected": "chat",
}


# A docstring here would reach the model in the schema.
class Topic(BaseModel):
    topic: Literal["work", "family", "pet", "hobby", "health", "home", "mood", "request", "chat"]


def is_evident(clause: str) -> bool:
    """Tell whether a plain clause is certainly a lasting fact, such as "I have two cats"."""
    return _is_self_contained(clause) and bool(_EVIDENT.match(clause))


def is_possible(clause: str) -> bool:
    """Tell whether a plain clause has the form of a habit or a trait."""
    return _is_self_contained(clause) and bool(_POSSIBLE.match(clause))


async def lasts(model: Model, clause: str, meter: Meter) -> bool:
    """Ask whether a clause is about the person's life, and not about the moment."""
    examples = (
        line
        for example, topic in _EXAMPLES.items()
        for line in (Line("user", example), Line("assistant", as_json({"topic": topic})))
    )
    prompt = Prompt(("Name the topic of each sentence.",), (*examples, Line("user", clause)))
    return (await model.fill(prompt, Topic, meter)).topic not in ("mood", "request", "chat")


def _is_self_contained(clause: str) -> bool:
    return len(clause.split()) <= _MOST_WORDS and not _NEEDS_CONTEXT.search(clause)
