"""An extractive summary: the most informative sentences, verbatim, chosen without a model."""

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
"""Per message, so that a pasted page does not dominate the summary."""
_QUOTE_OVERHEAD = len(' said: "" ')


@dataclass(frozen=True, slots=True)
class _Sentence:
    speaker: str
    text: str
    words: frozenset[str]


def digest(transcript: Transcript, limit: int) -> str:
    """Return the sentences that best cover the conversation within `limit` characters, in order."""
    sentences = list(dict.fromkeys(_sentences(transcript)))
    weights = Counter(word for sentence in sentences for word in sentence.words)
    chosen: set[_Sentence] = set()
    left = sentences
    while left := [
        sentence for sentence in left if _size(sentence) <= limit and _gain(sentence, weights)
    ]:
        best = max(left, key=lambda sentence: _gain(sentence, weights))
        chosen.add(best)
        limit -= _size(best)
        for word in best.words:
            del weights[word]
    kept = [sentence for sentence in sentences if sentence in chosen] or sentences[:1]
    return " ".join(
        f'{speaker} said: "{" ".join(sentence.text for sentence in run)}"'
        for speaker, run in groupby(kept, lambda sentence: sentence.speaker)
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
    return len(sentence.speaker) + len(sentence.text) + _QUOTE_OVERHEAD


def _gain(sentence: _Sentence, weights: Counter[str]) -> int:
    return sum(weights[word] for word in sentence.words)
