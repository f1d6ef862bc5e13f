"""What a query asks for: its keywords, and its cues to a speaker, a time and a kind of answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from itertools import pairwise

import numpy as np

from bot.recall.arrays import Floats, unit
from bot.recall.dates import Span, read_dates
from bot.recall.index.speakers import BOT, Speakers
from bot.recall.word_vectors import DIMENSIONS, WordVectors
from bot.text import lexicon
from bot.text.words import fold, keywords, split

_EDGE_CHARACTERS = 600  # Of a long paste, the start and the end hold what is asked.
_MOST_TERMS = 24
_FOLLOW_UP_TERMS = 2
_BORROWED_SHARE = 0.6
_PLEASANTRY_SHARE = 0.5
_PLAIN_LENGTH = 12.0  # Stands for the length of a vector, where a word has none.

_TOGETHER = frozenset(("we", "our"))  # What "we" decided, anybody may have said.
_CAPITALISED = re.compile(r"\b[A-Z]\w+")
_IN_A_NAMES_PLACE = re.compile(r"(?:\b(?:did|does|has|is|was|will) |@)(\w+)|\b(\w+)'s\b")
_LAUGHTER = re.compile(r"\b(?:a?(?:[hj][aei]){2,}h?|w+|x+d+|(?:[xх]а){2,})\b|[ᄀ-ᄒ]+")
_ASKS = re.compile(
    r"\?|^(?:what|when|where|which|who|why|how|did)\b|\b(?:remind|remember|recall)\b|っけ|[吗呢]"
)
_ASKS_WHEN = re.compile(
    r"\b(?:when (?:did|do|does|is|was|were|are|am|will|has|have)|how long|cuando|quand|wann|quando"
    r"|(?:what|which) (?:year|month|day|date|time)|когда)\b|^when|いつ|什么时候|언제"
)
_ASKS_NUMBER = re.compile(
    r"\b(?:how (?:many|much|long|old)|number|cuant[oa]s?|combien|wie viele?|сколько)\b|多少|몇|いく"
)
_ASKS_NAME = re.compile(
    r"\b(?:where|who|which|names?|called|city|cities|country|countries|places?)\b"
)
_ASKS_SEVERAL = re.compile(r"\b(?:has|have|are|both|all|list)\b")
_ASKS_THE_BOT = re.compile(
    r"\b(?:did you|you (?:said|told|gave|wrote|\w+ed)|your (?:advice|suggestion|answer))\b"
)
_CATCHING_UP = re.compile(
    r"\b(?:summari[sz]e|summary of|recap|(?:catch|fill) (?:me|us) (?:up|in)"
    r"|(?:did|have) (?:i|we) miss(?:ed)?)\b"
)
_FOLLOWS_ON = re.compile(r"\W*(?:and|what about|how about|y|et|und|а)\b")


@dataclass(frozen=True, slots=True)
class Query:
    """Something to search for, and where its asker stands."""

    text: str = field(repr=False)
    now: datetime
    zone: tzinfo
    asker_id: int | None = None
    previous: str = field(default="", repr=False)
    """The asker's message before this one, on which a follow-up may lean."""


@dataclass(frozen=True, slots=True)
class Reading:
    """A query, understood."""

    terms: list[str]
    directions: Floats
    emphasis: Floats
    """How much each term says of the topic, whatever its rarity here."""
    subjects: list[set[int]]
    """The speakers that it is about, in the order that it names them."""
    names: list[str]
    spans: list[Span]
    small_talk: bool
    asks: bool
    personal: bool
    """It speaks of somebody here."""
    looks_back: bool
    """It speaks of what was said before, or of nothing but a time."""
    asks_when: bool
    asks_number: bool
    asks_name: bool
    asks_several: bool


def read_query(query: Query, speakers: Sequence[Speakers], word_vectors: WordVectors) -> Reading:
    """Work out what a query asks of these speakers' messages."""
    text = _edges(query.text)
    spans, folded = read_dates(fold(text), query.now.astimezone(query.zone))
    if spans:
        folded = _CATCHING_UP.sub("what happened?", folded)
    words = split(folded)
    named = _named(text, words, speakers, word_vectors)
    own = _topical(words, named)
    substance = _substance(folded, named)
    asks = bool(_ASKS.search(folded))
    borrowed: list[str] = []
    if asks and len(own) <= _FOLLOW_UP_TERMS and _leans_back(folded, words):
        borrowed = _substance(fold(_edges(query.previous)), named)
    of_self = bool(own) and "i" in words  # "What do I like?" is all pleasantries.
    if not (own or borrowed or spans):
        own = keywords(words)
    subjects = _in_order(named, words) or _implied_subjects(folded, words, query.asker_id)
    shares = dict.fromkeys(borrowed, _BORROWED_SHARE) | {
        term: 1 if asks or term in substance else _PLEASANTRY_SHARE for term in own
    }
    return Reading(
        *_weigh(shares, word_vectors),
        subjects=subjects,
        names=list(named),
        spans=spans,
        small_talk=not (substance or borrowed or (asks and (spans or of_self))),
        asks=asks,
        personal=bool(subjects) or not _TOGETHER.isdisjoint(words),
        looks_back=bool(borrowed) or not own or not lexicon.ABOUT_ASKING.isdisjoint(words),
        asks_when=bool(_ASKS_WHEN.search(folded)),
        asks_number=bool(_ASKS_NUMBER.search(folded)),
        asks_name=bool(_ASKS_NAME.search(folded)),
        asks_several=bool(_ASKS_SEVERAL.search(folded)),
    )


def _edges(text: str) -> str:
    if len(text) <= 2 * _EDGE_CHARACTERS:
        return text
    return f"{text[:_EDGE_CHARACTERS]} {text[-_EDGE_CHARACTERS:]}"


def _named(
    text: str, words: list[str], speakers: Sequence[Speakers], word_vectors: WordVectors
) -> dict[str, set[int]]:
    """Find speakers' names. Nicknames make one of any word, so it must also be written as one."""
    within = {fold(match.group()) for match in _CAPITALISED.finditer(text, 1)}
    likely = {fold(word) for word in _CAPITALISED.findall(text)}
    likely |= {before or owner for before, owner in _IN_A_NAMES_PLACE.findall(fold(text))}
    likely |= {word for word in words if not word.isascii()}
    named = {}
    for word in filter((within | (likely - lexicon.FUNCTION_WORDS)).__contains__, words):
        loosely = word in within and not word_vectors.is_common(word)
        if people := {who for known in speakers for who in known.called(word, loosely=loosely)}:
            named[word] = people
    return named


def _in_order(named: dict[str, set[int]], words: list[str]) -> list[set[int]]:
    """In "Ana and Ben", neither comes first."""
    if any(before in named and word == "and" for before, word in pairwise(words)):
        return [set().union(*named.values())]
    return list(named.values())


def _topical(words: list[str], named: dict[str, set[int]]) -> list[str]:
    left_out = {*named, *"".join(name for name in named if not name.isascii())}
    return [w for w in keywords(words) if w not in left_out and w not in lexicon.ABOUT_ASKING]


def _substance(folded: str, named: dict[str, set[int]]) -> list[str]:
    """Return the keywords that are left once greetings, thanks and laughter are gone."""
    if not folded.isascii():
        for phrase in sorted(lexicon.UNSPACED_PLEASANTRIES, key=len, reverse=True):
            folded = folded.replace(phrase, " ")
    words = _topical(split(_LAUGHTER.sub(" ", folded)), named)
    return [word for word in words if word not in lexicon.PLEASANTRIES]


def _leans_back(folded: str, words: list[str]) -> bool:
    if not lexicon.PLEASANTRIES.isdisjoint(words) and {*keywords(words)} <= lexicon.PLEASANTRIES:
        return False  # "How is it going?"
    return bool(_FOLLOWS_ON.match(folded)) or not lexicon.POINTING_BACK.isdisjoint(words)


def _implied_subjects(folded: str, words: list[str], asker_id: int | None) -> list[set[int]]:
    if _ASKS_THE_BOT.search(folded):
        return [{BOT}]
    of_asker = lexicon.SELF.intersection(words) - _TOGETHER
    return [{asker_id}] if asker_id is not None and of_asker else []


def _weigh(shares: dict[str, float], word_vectors: WordVectors) -> tuple[list[str], Floats, Floats]:
    """Keep the most telling terms, one of each stem, in their order."""
    terms = list({word_vectors.stem(term): term for term in shares}.values())
    vectors = np.zeros((len(terms), DIMENSIONS), np.float32)
    for at, term in enumerate(terms):
        if (vector := word_vectors.vector(term)) is not None:
            vectors[at] = vector
    lengths = np.sqrt(np.vecdot(vectors, vectors))
    emphasis = np.sqrt(np.where(lengths, lengths, _PLAIN_LENGTH) / _PLAIN_LENGTH)
    emphasis *= [shares[term] for term in terms]
    kept = np.sort(np.argsort(-emphasis, kind="stable")[:_MOST_TERMS])
    return [terms[at] for at in kept], unit(vectors[kept]), emphasis[kept]
