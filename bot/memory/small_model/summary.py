"""A summary made without a model: the most telling sentences, as people wrote them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from bot.memory.small_model.assertions import own_text
from bot.memory.transcript import Transcript
from bot.text.cleaning import one_line, shortened
from bot.text.lexicon import PLEASANTRIES
from bot.text.secrets import masked
from bot.text.words import fold, keywords, split

_SENTENCE_END = re.compile(r"(?<=\w\w\w[.!?])\s+|(?<=[。！？])|\n+")
_LONGEST_SENTENCE = 160
_MOST_SENTENCES = 12
"""Of one message, so that a pasted page does not speak for the whole conversation."""
_QUOTING = len(' said: "" ')


@dataclass(frozen=True, slots=True)
class _Sentence:
    speaker: str
    text: str
    words: frozenset[str]


def digest(transcript: Transcript, limit: int) -> str:
    """Return the sentences that best cover the conversation within `limit` characters, in order."""
    sentences = list(dict.fromkeys(_sentences(transcript)))
    worth = Counter(word for sentence in sentences for word in sentence.words)
    chosen: set[_Sentence] = set()
    left = sentences
    while left := [one for one in left if _size(one) <= limit and _gain(one, worth)]:
        best = max(left, key=lambda one: _gain(one, worth))
        chosen.add(best)
        limit -= _size(best)
        for word in best.words:
            del worth[word]
    kept = [one for one in sentences if one in chosen] or sentences[:1]
    return " ".join(
        f'{speaker} said: "{" ".join(one.text for one in run)}"'
        for speaker, run in groupby(kept, lambda one: one.speaker)
    )


def _sentences(transcript: Transcript) -> Iterator[_Sentence]:
    for message in transcript.messages:
        if message.person_id is not None:
            parts = _SENTENCE_END.split(masked(own_text(message.text)), _MOST_SENTENCES)
            for part in filter(str.strip, parts[:_MOST_SENTENCES]):
                # A double quote could end the quotation, and put words in another's mouth.
                text = shortened(one_line(part), _LONGEST_SENTENCE).replace('"', "'")
                text += "." if text[-1:].isalnum() else ""
                words = frozenset(keywords(split(fold(text)))) - PLEASANTRIES
                yield _Sentence(transcript.speaker(message), text, words)


def _size(sentence: _Sentence) -> int:
    return len(sentence.speaker) + len(sentence.text) + _QUOTING


def _gain(sentence: _Sentence, worth: Counter[str]) -> int:
    return sum(worth[word] for word in sentence.words)
