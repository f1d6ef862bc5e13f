"""Parses a query into keywords and cues: a speaker, a time and a kind of answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from itertools import pairwise

import numpy as np

from bot.recall.arrays import Floats, unit
from bot.recall.dates import Span, read_dates
from bot.recall.filters import Filters
from bot.recall.index.speakers import BOT, Speakers
from bot.recall.word_vectors import DIMENSIONS, WordVectors
from bot.text import lexicon
from bot.text.words import fold, keywords, split

_EDGE_CHARACTERS = 600  # In a long paste, the question is at the start or the end.
_MAX_TERMS = 24
_FOLLOW_UP_TERMS = 2
_BORROWED_SHARE = 0.6
_PLEASANTRY_SHARE = 0.5
_DEFAULT_NORM = 12.0  # The vector length assumed for a word that has no vector.

_WE = frozenset(("we", "our"))  # Anyone may have said what "we" decided.
_CAPITALISED = re.compile(r"\b[A-Z]\w+")
_NAME_POSITION = re.compile(r"(?:\b(?:did|does|has|is|was|will) |@)(\w+)|\b(\w+)'s\b")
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
CATCHING_UP = re.compile(
    r"\b(?:summari[sz]e|summary of|recap|(?:catch|fill) (?:me|us) (?:up|in)"
    r"|(?:did|have) (?:i|we) miss(?:ed)?)\b"
)
_FOLLOW_UP = re.compile(r"\W*(?:and|what about|how about|y|et|und|а)\b")


@dataclass(frozen=True, slots=True)
class Query(Filters):
    """The text to search for, with the asker's time and identity, and any filters."""

    text: str = field(repr=False)
    now: datetime
    zone: tzinfo
    asker_id: int | None = None
    previous: str = field(default="", repr=False)
    """The asker's previous message, which a follow-up may refer to."""


@dataclass(frozen=True, slots=True)
class ParsedQuery:
    """A query's search terms and cues."""

    terms: list[str]
    directions: Floats
    emphasis: Floats
    """How informative each term is, regardless of its frequency in the index."""
    subjects: list[set[int]]
    """The speakers that the query is about, in order of mention."""
    names: list[str]
    spans: list[Span]
    small_talk: bool
    asks: bool
    personal: bool
    """The query mentions someone in the chat."""
    looks_back: bool
    """The query refers to earlier messages, or contains only a time."""
    asks_when: bool
    asks_number: bool
    asks_name: bool
    asks_several: bool
    filters: Filters = field(default_factory=Filters)


def read_query(
    query: Query, speakers: Sequence[Speakers], word_vectors: WordVectors
) -> ParsedQuery:
    """Parse a query, matching names against these speakers."""
    text = _truncate(query.text)
    spans, folded = read_dates(fold(text), query.now.astimezone(query.zone))
    if spans:
        folded = CATCHING_UP.sub("what happened?", folded)
    words = split(folded)
    named = _find_names(text, words, speakers, word_vectors)
    own = _topic_words(words, named)
    content = _content_words(folded, named)
    asks = bool(_ASKS.search(folded))
    borrowed: list[str] = []
    if asks and len(own) <= _FOLLOW_UP_TERMS and _is_follow_up(folded, words):
        borrowed = _content_words(fold(_truncate(query.previous)), named)
    of_self = bool(own) and "i" in words  # "What do I like?" is all pleasantries.
    if not (own or borrowed or spans):
        own = keywords(words)
    subjects = _in_order(named, words) or _implied_subjects(folded, words, query.asker_id)
    shares = dict.fromkeys(borrowed, _BORROWED_SHARE) | {
        term: 1 if asks or term in content else _PLEASANTRY_SHARE for term in own
    }
    return ParsedQuery(
        *_weigh(shares, word_vectors),
        subjects=subjects,
        names=list(named),
        spans=spans,
        small_talk=not (content or borrowed or (asks and (spans or of_self))),
        asks=asks,
        personal=bool(subjects) or not _WE.isdisjoint(words),
        looks_back=bool(borrowed)
        or not own
        or not lexicon.ABOUT_ASKING.isdisjoint(words)
        or (asks and query.is_filtered),
        asks_when=bool(_ASKS_WHEN.search(folded)),
        asks_number=bool(_ASKS_NUMBER.search(folded)),
        asks_name=bool(_ASKS_NAME.search(folded)),
        asks_several=bool(_ASKS_SEVERAL.search(folded)),
        filters=query,
    )


def _truncate(text: str) -> str:
    if len(text) <= 2 * _EDGE_CHARACTERS:
        return text
    return f"{text[:_EDGE_CHARACTERS]} {text[-_EDGE_CHARACTERS:]}"


def _find_names(
    text: str, words: list[str], speakers: Sequence[Speakers], word_vectors: WordVectors
) -> dict[str, set[int]]:
    """Find speakers' names. Any word can be a nickname, so it must also be written like a name."""
    within = {fold(match.group()) for match in _CAPITALISED.finditer(text, 1)}
    likely = {fold(word) for word in _CAPITALISED.findall(text)}
    likely |= {before or owner for before, owner in _NAME_POSITION.findall(fold(text))}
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


def _topic_words(words: list[str], named: dict[str, set[int]]) -> list[str]:
    left_out = {*named, *"".join(name for name in named if not name.isascii())}
    return [w for w in keywords(words) if w not in left_out and w not in lexicon.ABOUT_ASKING]


def _content_words(folded: str, named: dict[str, set[int]]) -> list[str]:
    """Return the keywords that are left once greetings, thanks and laughter are gone."""
    if not folded.isascii():
        for phrase in sorted(lexicon.UNSPACED_PLEASANTRIES, key=len, reverse=True):
            folded = folded.replace(phrase, " ")
    words = _topic_words(split(_LAUGHTER.sub(" ", folded)), named)
    return [word for word in words if word not in lexicon.PLEASANTRIES]


def _is_follow_up(folded: str, words: list[str]) -> bool:
    if not lexicon.PLEASANTRIES.isdisjoint(words) and {*keywords(words)} <= lexicon.PLEASANTRIES:
        return False  # "How is it going?"
    return bool(_FOLLOW_UP.match(folded)) or not lexicon.POINTING_BACK.isdisjoint(words)


def _implied_subjects(folded: str, words: list[str], asker_id: int | None) -> list[set[int]]:
    if _ASKS_THE_BOT.search(folded):
        return [{BOT}]
    of_asker = lexicon.SELF.intersection(words) - _WE
    return [{asker_id}] if asker_id is not None and of_asker else []


def _weigh(shares: dict[str, float], word_vectors: WordVectors) -> tuple[list[str], Floats, Floats]:
    """Keep the most informative terms, one per stem, in their original order."""
    terms = list({word_vectors.stem(term): term for term in shares}.values())
    vectors = np.zeros((len(terms), DIMENSIONS), np.float32)
    for at, term in enumerate(terms):
        if (vector := word_vectors.vector(term)) is not None:
            vectors[at] = vector
    lengths = np.sqrt(np.vecdot(vectors, vectors))
    emphasis = np.sqrt(np.where(lengths, lengths, _DEFAULT_NORM) / _DEFAULT_NORM)
    emphasis *= [shares[term] for term in terms]
    kept = np.sort(np.argsort(-emphasis, kind="stable")[:_MAX_TERMS])
    return [terms[at] for at in kept], unit(vectors[kept]), emphasis[kept]
