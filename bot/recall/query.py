"""Parses a query into keywords and cues: a speaker, a time and a kind of answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo

import numpy as np

from bot.recall import phrases
from bot.recall.arrays import Floats, unit
from bot.recall.dates import Span, read_dates
from bot.recall.filters import Filters
from bot.recall.index.speakers import BOT, Speakers
from bot.recall.names import find_names, in_order
from bot.recall.word_vectors import DIMENSIONS, WordVectors
from bot.text import lexicon
from bot.text.words import fold, is_pair, keywords, split

_EDGE_CHARACTERS = 600  # In a long paste, the question is at the start or the end.
_MAX_TERMS = 24
_MAX_UNSPACED_TERMS = 72  # Each character makes two terms.
_MAX_PARTS = 6
_CHARACTER_SHARE = 0.5
_STRADDLING_SHARE = 0.3
_FOLLOW_UP_TERMS = 2
_BORROWED_SHARE = 0.6
_PLEASANTRY_SHARE = 0.5
_DEFAULT_NORM = 12.0  # The vector length assumed for a word that has no vector.

_WE = frozenset(("we", "our"))  # Anyone may have said what "we" decided.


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
    parts: Sequence[list[int]] = ()
    """For a question in several parts, the places in `terms` of each part's words."""
    first_person: bool = False
    requests: bool = False
    """The query asks for something new, such as a poem or instructions."""
    past_tense: bool = False
    asks_decision: bool = False
    pleasantries: float = 0
    """The share of its words that greet, thank or agree."""


def read_query(
    query: Query, speakers: Sequence[Speakers], word_vectors: WordVectors, *, dates: bool = True
) -> ParsedQuery:
    """Parse a query, matching names against these speakers. Without `dates`, a date is words."""
    text = _truncate(query.text)
    now = query.now.astimezone(query.zone)
    spans, folded = read_dates(fold(text), now) if dates else ([], fold(text))
    if spans:
        folded = phrases.CATCHING_UP.sub("what happened?", folded)
    words = split(folded)
    names = find_names(text, words, speakers, word_vectors)
    named = [word for word, name in names.items() if name.is_certain]
    own = _topic_words(split(phrases.ELAPSED.sub(" ", folded)), named)
    content = _content_words(folded, named)
    asks = bool(phrases.ASKS.search(folded))
    borrowed: list[str] = []
    if asks and len(own) <= _FOLLOW_UP_TERMS and _is_follow_up(folded, words):
        borrowed = _content_words(fold(_truncate(query.previous)), named)
    of_self = bool(own) and "i" in words  # "What do I like?" is all pleasantries.
    of_another = bool(names and phrases.ASKS_OF_ANOTHER.search(folded))
    if not (own or borrowed or spans):
        own = keywords(words)
    subjects = in_order(names, words) or _implied_subjects(folded, words, query.asker_id)
    shares = dict.fromkeys(borrowed, _BORROWED_SHARE) | {
        term: 1 if asks or term in content else _PLEASANTRY_SHARE for term in own
    }
    terms, directions, emphasis = _weigh(shares, word_vectors)
    return ParsedQuery(
        terms,
        directions,
        emphasis,
        subjects=subjects,
        names=list(names),
        spans=spans,
        small_talk=not (content or borrowed or (asks and (spans or of_self or of_another))),
        asks=asks,
        personal=bool(subjects) or not _WE.isdisjoint(words),
        looks_back=bool(borrowed)
        or not own
        or not lexicon.ABOUT_ASKING.isdisjoint(words)
        or (asks and query.is_filtered),
        asks_when=bool(phrases.ASKS_WHEN.search(folded) or phrases.ELAPSED.search(folded)),
        asks_number=bool(phrases.ASKS_NUMBER.search(folded)),
        asks_name=bool(phrases.ASKS_NAME.search(folded)),
        asks_several=bool(phrases.ASKS_SEVERAL.search(folded)),
        filters=query,
        parts=_parts(folded, terms),
        first_person=not (lexicon.SELF - _WE).isdisjoint(words),
        requests=bool(phrases.REQUEST.search(folded)),
        asks_decision=bool(phrases.ASKS_DECISION.search(folded)),
        pleasantries=sum(word in lexicon.PLEASANTRIES for word in own) / max(len(own), 1),
        past_tense=bool(phrases.PAST.search(folded)),
    )


def _truncate(text: str) -> str:
    if len(text) <= 2 * _EDGE_CHARACTERS:
        return text
    return f"{text[:_EDGE_CHARACTERS]} {text[-_EDGE_CHARACTERS:]}"


def _topic_words(words: list[str], named: list[str]) -> list[str]:
    left_out = {*named, *"".join(name for name in named if not name.isascii())}
    return [w for w in keywords(words) if w not in left_out and w not in lexicon.ABOUT_ASKING]


def _content_words(folded: str, named: list[str]) -> list[str]:
    """Return the keywords that are left once greetings, thanks and laughter are gone."""
    if not folded.isascii():
        for phrase in sorted(lexicon.UNSPACED_PLEASANTRIES, key=len, reverse=True):
            folded = folded.replace(phrase, " ")
    words = _topic_words(split(phrases.LAUGHTER.sub(" ", folded)), named)
    return [word for word in words if word not in lexicon.PLEASANTRIES]


def _is_follow_up(folded: str, words: list[str]) -> bool:
    if not lexicon.PLEASANTRIES.isdisjoint(words) and {*keywords(words)} <= lexicon.PLEASANTRIES:
        return False  # "How is it going?"
    return bool(phrases.FOLLOW_UP.match(folded)) or not lexicon.POINTING_BACK.isdisjoint(words)


def _implied_subjects(folded: str, words: list[str], asker_id: int | None) -> list[set[int]]:
    if phrases.ASKS_THE_BOT.search(folded):
        return [{BOT}]
    of_asker = lexicon.SELF.intersection(words) - _WE
    return [{asker_id}] if asker_id is not None and of_asker else []


def _share(term: str) -> float:
    """Discount what splitting unspaced text leaves: single characters, and pairs across words."""
    if term.isascii():
        return 1
    if len(term) == 1:
        return _CHARACTER_SHARE
    straddles = is_pair(term) and not lexicon.FUNCTION_WORDS.isdisjoint(term)
    return _STRADDLING_SHARE if straddles else 1


def _weigh(shares: dict[str, float], word_vectors: WordVectors) -> tuple[list[str], Floats, Floats]:
    """Keep the most informative terms, one per stem, in their original order."""
    terms = list({word_vectors.stem(term): term for term in shares}.values())
    vectors = np.zeros((len(terms), DIMENSIONS), np.float32)
    for at, term in enumerate(terms):
        if (vector := word_vectors.vector(term)) is not None:
            vectors[at] = vector
    lengths = np.sqrt(np.vecdot(vectors, vectors))
    emphasis = np.sqrt(np.where(lengths, lengths, _DEFAULT_NORM) / _DEFAULT_NORM)
    emphasis *= [shares[term] * _share(term) for term in terms]
    most = _MAX_UNSPACED_TERMS if any(map(is_pair, terms)) else _MAX_TERMS
    kept = np.sort(np.argsort(-emphasis, kind="stable")[:most])
    return [terms[at] for at in kept], unit(vectors[kept]), emphasis[kept]


def _parts(folded: str, terms: list[str]) -> list[list[int]]:
    """Return the terms in each part of a question that has several, by their places in `terms`."""
    places = {term: at for at, term in enumerate(terms)}
    pieces = (dict.fromkeys(split(piece)) for piece in phrases.PART_END.split(folded))
    parts = [part for words in pieces if (part := [places[w] for w in words if w in places])]
    return parts[:_MAX_PARTS] if len(parts) > 1 else []
