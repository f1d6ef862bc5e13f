"""Guesses from wording whether someone asks the bot to forget, and whether it claims that it did.

A guess never drops a message or hides an answer. It decides only whether the model's tool needs a
confirmation, and whether a notice is added. A missed false claim is worse than a needless notice,
so doubtful wording counts. The words of each language are in forget_words.toml.
"""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise

from bot.text.words import fold

_NOTHING = re.compile("(?!)")
_SENTENCE_END = re.compile(r"[.!?¿¡\n。]+")
_CLAUSE_END = re.compile(r"[,;:、—–()]| - ")
# German and Russian put a comma between a verb and its object: "Vergiss, wo ich wohne".
_COMMA_BEFORE_OBJECT = re.compile(r",(?= (?:dass|was|wo|wie|wer|что|чтобы|где|как|кто)\b)")
_COMMAND = re.compile(r"/\w+ forget\b")
_DECORATION = re.compile(r"[^\w'-]+|_")
_NEEDS_NO_SPACES = re.compile(r"[぀-ヿ一-鿿]|[가-힣] ?[가-힣]")
_WILDCARDS = {"*": r"\w{0,12}", "...": ".{0,30}?", " ": " ?", "'": "'?", "^": "^", "$": "$"}
_PHRASE_PART = re.compile(r"\.\.\.|.")
_SHORT_OBJECT = 4
"""The most characters in an object such as "it", which points back at the clause before."""
_NEGATION_WORDS = 3
_NEGATION_CHARACTERS = 40


@dataclass(frozen=True, slots=True)
class _Language:
    """One table of forget_words.toml, which explains each field."""

    forget: re.Pattern[str]
    erase: re.Pattern[str]
    other_talk: re.Pattern[str]
    memory: re.Pattern[str]
    personal: re.Pattern[str]
    elsewhere: re.Pattern[str]
    claims: re.Pattern[str]
    done: re.Pattern[str]
    agreement: re.Pattern[str]
    refusals: re.Pattern[str]
    asking: re.Pattern[str] | None = None
    fillers: re.Pattern[str] = _NOTHING
    negations: re.Pattern[str] = _NOTHING


def asks_to_forget(text: str) -> bool:
    """Return whether the text seems to ask the bot to erase something that it remembers."""
    clauses = [clause for sentence in _sentences(text) for clause in sentence]
    return any(_asks(clauses, language) for language in _languages())


def claims_to_forget(reply: str) -> bool:
    """Return whether the reply seems to say that something is erased, or agrees to erase it."""
    sentences = _sentences(_COMMAND.sub("", reply))
    return any(_claims(sentences, language) for language in _languages())


def _asks(clauses: list[str], language: _Language) -> bool:
    clauses = [clause for clause in clauses if not _is_only(language.fillers, clause)]
    return any(
        _asks_by_forget(clause, language, is_last=position == len(clauses))
        or _asks_by_object(clause, previous, language)
        for position, (previous, clause) in enumerate(pairwise(["", *clauses]), 1)
    )


def _asks_by_forget(clause: str, language: _Language, is_last: bool) -> bool:
    """Any "forget X" is a request, unless it only changes the subject: "Forget the pasta, ..."."""
    verb = language.forget.search(clause)
    if not verb or _is_other_talk(verb, language) or not _is_command(verb, language):
        return False
    is_polite = language.asking and language.asking.search(clause)
    return bool(is_last or is_polite or language.personal.search(clause))


def _asks_by_object(clause: str, previous: str, language: _Language) -> bool:
    """Any verb of erasing is a request when its object is a memory, or the speaker's own."""
    verb = language.forget.search(clause) or language.erase.search(clause)
    if not verb or _is_other_talk(verb, language):
        return False
    before, after = clause[: verb.start()], clause[verb.end() :]
    joined = any(language.fillers.fullmatch(word) for word in before.split()[-1:])
    if not joined and not _is_command(verb, language):
        return False
    points_back = len(language.fillers.sub("", before + after).strip()) <= _SHORT_OBJECT
    topic = f"{previous} {clause}" if points_back else clause
    if language.memory.search(topic):
        return True
    return bool(language.personal.search(topic)) and not language.elsewhere.search(topic)


def _is_command(verb: re.Match[str], language: _Language) -> bool:
    if language.asking is None:
        return True
    before = verb.string[: verb.start()]
    return _is_only(language.fillers, before) or bool(language.asking.search(before))


def _is_other_talk(verb: re.Match[str], language: _Language) -> bool:
    """Look for a negation or idiom around the verb. The "don't" of "don't keep" is part of it."""
    return any(
        found.start() < verb.start()
        or found.start() < verb.end() < found.end()
        or found[0] == verb.string
        for found in language.other_talk.finditer(verb.string)
    )


def _claims(sentences: list[list[str]], language: _Language) -> bool:
    clauses = [clause for sentence in sentences for clause in sentence]
    if any(language.done.fullmatch(clause) or _has_claim(clause, language) for clause in clauses):
        return True
    agrees = any(all(map(language.agreement.fullmatch, sentence)) for sentence in sentences)
    return agrees and not any(map(language.refusals.search, clauses))


def _has_claim(clause: str, language: _Language) -> bool:
    for claim in language.claims.finditer(clause):
        before = clause[max(0, claim.start() - _NEGATION_CHARACTERS) : claim.start()]
        if not language.negations.search(" ".join(before.split()[-_NEGATION_WORDS:])):
            return True
    return False


def _is_only(phrases: re.Pattern[str], text: str) -> bool:
    return not phrases.sub("", text).strip()


def _sentences(text: str) -> list[list[str]]:
    """Split text into sentences, and those into clauses of folded words."""
    sentences = _SENTENCE_END.split(_COMMA_BEFORE_OBJECT.sub("", fold(text)))
    return [clauses for sentence in sentences if (clauses := _clauses(sentence))]


def _clauses(sentence: str) -> list[str]:
    bare = (_DECORATION.sub(" ", clause).strip() for clause in _CLAUSE_END.split(sentence))
    return [clause for clause in bare if clause]


@cache
def _languages() -> tuple[_Language, ...]:
    tables = tomllib.loads((files("bot.chat") / "forget_words.toml").read_text(encoding="utf-8"))
    return tuple(
        _Language(**{name: _any_of(phrases.split(",")) for name, phrases in table.items()})
        for table in tables.values()
    )


def _any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    """Match any phrase, the longest first. No wildcard is unbounded, so a search is linear."""
    longest_first = sorted((fold(phrase.strip()) for phrase in phrases), key=len, reverse=True)
    return re.compile("|".join(map(_pattern, longest_first)))


def _pattern(phrase: str) -> str:
    parts = _PHRASE_PART.findall(phrase)
    pattern = "".join(_WILDCARDS.get(part) or re.escape(part) for part in parts)
    return pattern if _NEEDS_NO_SPACES.search(phrase) else rf"\b{pattern}\b"
