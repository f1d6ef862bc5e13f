"""Finds the speakers that a query names. Any word can be a nickname, so a match is not enough."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from bot.recall.index.speakers import Speakers
from bot.recall.word_vectors import WordVectors
from bot.text.lexicon import FUNCTION_WORDS
from bot.text.words import fold, is_pair

_CAPITALISED = re.compile(r"\b[A-Z]\w+")
_TWO_CAPITALISED = re.compile(r"(?<=\s)([A-Z][a-z]+) ([A-Z][a-z]+)")
_NAME_POSITION = re.compile(r"(?:\b(?:did|does|has|is|was|will) |@)(\w+)|\b(\w+) ?'s\b")
_PAIRS_IN_A_NAME = 3  # A longer name without spaces is a title, of which one pair means little.


class Name(NamedTuple):
    """The people that a word may mean."""

    people: set[int]
    is_certain: bool
    """If not, the word may also be what the query is about."""


def find_names(
    text: str, words: list[str], speakers: Sequence[Speakers], word_vectors: WordVectors
) -> dict[str, Name]:
    """Return the words that are a speaker's whole name, or are written like part of one."""
    within = {fold(match.group()) for match in _CAPITALISED.finditer(text, 1)}
    likely = {fold(word) for word in _CAPITALISED.findall(text)}
    likely |= {before or owner for before, owner in _NAME_POSITION.findall(fold(text))}
    likely = within | (likely | {word for word in words if not word.isascii()}) - FUNCTION_WORDS
    # "Ben Okafor" is not Ben Smith.
    in_full_name = {fold(word) for pair in _TWO_CAPITALISED.findall(text) for word in pair}
    names, written = {}, set(words)
    for word in words:
        is_rare = not word_vectors.is_common(word)
        candidates = [
            (person, parts)
            for known in speakers
            for person in known.called(word, loosely=is_rare and word in within)
            for parts in known.names_of(person)
        ]
        whole = [(person, parts) for person, parts in candidates if parts and written >= {*parts}]
        is_long = any(len(parts) > 1 for _, parts in whole)
        if whole and (word in likely or is_long or (is_rare and word not in FUNCTION_WORDS)):
            names[word] = Name({person for person, _ in whole}, word in likely or is_long)
        elif word in likely and word not in in_full_name:
            short = {who for who, parts in candidates if len(parts) <= _PAIRS_IN_A_NAME}
            if people := short if is_pair(word) else {person for person, _ in candidates}:
                names[word] = Name(people, not is_pair(word))
    return names


def in_order(names: dict[str, Name], words: list[str]) -> list[set[int]]:
    """Return each name's people, in order of mention. In "Ana and Ben", neither comes first."""
    groups = [name.people for name in names.values()]
    if any(before in names and word == "and" for before, word in pairwise(words)):
        return [set().union(*groups)]
    return [people for at, people in enumerate(groups) if people not in groups[:at]]
