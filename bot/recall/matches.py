"""Where a query's terms, and words like them, occur on one shelf."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from bot.recall.meanings import Floats, unit
from bot.recall.query import Reading
from bot.recall.shelf import VECTOR_SCALE, Rows, Shelf
from bot.recall.vocabulary import IN_QUESTION, ROW_SHIFT
from bot.records import Ref
from bot.text.words import is_pair

_STRAY_PAIR = 0.2  # A pair of characters that nobody has written mostly straddles two words.
_TINY = 1e-6


class Matches:
    """Tables of term by row, holding the likeness of the row's best word for the term."""

    def __init__(
        self, shelf: Shelf, reading: Reading, skip: Collection[Ref], embedding: Floats | None
    ) -> None:
        self.shelf = shelf
        self.rows = shelf.rows[: shelf.length]
        self.links = shelf.links.table[: shelf.length]
        self.eligible = self.rows["kept"].copy()
        self.eligible[list(shelf.find(skip).values())] = False
        terms, occurrences, likeness = _occurrences(shelf, reading)
        rows = occurrences >> ROW_SHIFT
        likeness *= self.eligible[rows]
        shape = len(reading.terms), shelf.length
        cells = terms * shelf.length + rows
        self.anywhere = _best(shape, cells, likeness)
        self.stated = _best(shape, cells, likeness * ((occurrences & IN_QUESTION) == 0))
        self.by_conversation = _best(
            (len(reading.terms), shelf.links.conversations),
            terms * shelf.links.conversations + self.rows["conversation"][rows],
            likeness,
        )
        self.nearness = None if embedding is None else _nearness(shelf, embedding) * self.eligible
        """Each row's cosine by the optional embedder, or zero if it has no vector yet."""

    def naming(self, names: list[str]) -> Rows:
        """Return the rows that hold any of these names."""
        words = filter(None, map(self.shelf.vocabulary.words.get, names))
        found = np.frombuffer(b"".join(word.occurrences for word in words), np.uint32)
        return found.astype(np.intp) >> ROW_SHIFT


@dataclass(frozen=True, slots=True)
class Scale:
    """What matches are measured against, taken over all that the audience may hear."""

    in_messages: Floats
    """Each term's share of the query, by its rarity."""
    in_conversations: Floats
    gist: Floats
    """The query's own vector."""
    telling: float
    """About how many rare words the query amounts to."""
    best: float
    """The largest share of the query that any one row covers."""
    usual_nearness: float
    nearness_spread: float

    @classmethod
    def of(cls, reading: Reading, matches: Sequence[Matches]) -> "Scale":
        """Weigh the terms of a query."""
        found = np.any([match.by_conversation.any(axis=1) for match in matches], axis=0)
        pairs = np.array([is_pair(term) for term in reading.terms], np.bool_)
        emphasis = reading.emphasis * np.where(pairs & ~found, _STRAY_PAIR, np.float32(1))
        messages = emphasis * _rarity([match.anywhere for match in matches])
        conversations = emphasis * _rarity([match.by_conversation for match in matches])
        shares = messages / (messages.sum() + _TINY)
        return cls(
            shares,
            conversations / (conversations.sum() + _TINY),
            unit(messages @ reading.directions),
            float(messages.sum() / np.log(2 + sum(match.shelf.kept for match in matches))),
            max(_TINY, *(float((shares @ match.anywhere).max()) for match in matches)),
            *_usual_nearness(matches),
        )


def _usual_nearness(matches: Sequence[Matches]) -> tuple[float, float]:
    """The mean and deviation of the cosines, which differ from one embedder to the next."""
    known = [match.nearness[match.nearness != 0] for match in matches if match.nearness is not None]
    if sum(map(len, known)) < 2:
        return 0, 1
    cosines = np.concatenate(known)
    return float(cosines.mean()), float(cosines.std()) + _TINY


def _nearness(shelf: Shelf, embedding: Floats) -> Floats:
    cosines = np.zeros(shelf.length, np.float32)
    if shelf.embeddings.shape[1] == len(embedding):
        stored = shelf.embeddings[: shelf.length]
        cosines[: len(stored)] = np.einsum("ij,j->i", stored, embedding / VECTOR_SCALE)
    return cosines


def _rarity(tables: list[Floats]) -> Floats:
    """BM25's inverse frequency, with a loose match counting as a fraction of one."""
    count = sum(table.shape[1] for table in tables)
    found = np.sum([np.vecdot(table, table) for table in tables], axis=0)
    rarity: Floats = np.log1p((count - found + 0.5) / (found + 0.5))
    return rarity


def _occurrences(shelf: Shelf, reading: Reading) -> tuple[Rows, Rows, Floats]:
    """List every occurrence of a word like a term, with the term's number and the likeness."""
    alike = list(map(shelf.vocabulary.alike, reading.terms, reading.directions))
    lists = [word.occurrences for words in alike for word in words]
    counts = np.fromiter(map(len, lists), np.intp, len(lists))
    terms = np.repeat(np.arange(len(alike)), np.array([len(words) for words in alike], np.intp))
    likeness = np.array([value for words in alike for value in words.values()], np.float32)
    occurrences = np.frombuffer(b"".join(lists), np.uint32).astype(np.intp)
    return terms.repeat(counts), occurrences, likeness.repeat(counts)


def _best(shape: tuple[int, int], cells: Rows, values: Floats) -> Floats:
    table = np.zeros(shape, np.float32)
    np.maximum.at(table.ravel(), cells, values)
    return table
