"""WordLlama's static word vectors, in which "puppy" is near "dog".

Only the two data files in WordLlama's wheel are read. Importing the package would configure the
root logger, load an incompatible tokenizer, and try a download.
"""

import json
from functools import cache
from importlib.metadata import distribution
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from Stemmer import Stemmer

from bot.recall.arrays import Floats, Rows

DIMENSIONS = 256
_WORD_START = "▁"
_CHUNK = 128  # Words converted at once, so that they fit in the CPU cache.
_NO_TOKEN = 2**20
_MAX_CACHED = 50_000


class WordVectors:
    """Vectors for words of the Latin alphabet. A longer vector means a more informative word."""

    def __init__(self) -> None:
        self._tokens, self._vectors = _load_tokens()
        # The stemmers' caches are off, since they would keep deleted words.
        self._english, self._russian = Stemmer("english", 0), Stemmer("russian", 0)

    def stem(self, word: str) -> str:
        stem: str = (self._english if word.isascii() else self._russian).stemWord(word)
        return stem

    def vector(self, word: str) -> Floats | None:
        """Return the vector of a folded word, or None for numbers and other scripts."""
        if not (tokens := self.tokens(word)):
            return None
        vector: Floats = self._vectors[tokens].sum(axis=0, dtype=np.float32)
        return vector

    def tokens(self, word: str) -> list[int]:
        """Return the tokens whose vectors add up to a word's, if it has one."""
        if not (word.isascii() and word.isalpha()):
            return []
        tokens = self._tokenize(word)
        if len(tokens) > 1:
            tokens = min(tokens, self._tokenize(word.capitalize()), key=len)
        return tokens

    def sums(self, tokens: NDArray[np.uint16], counts: NDArray[np.uint8], wanted: Rows) -> Floats:
        """Return the vectors of the `wanted` words, given every word's tokens and their counts."""
        starts, counts = (counts.cumsum(dtype=np.intp) - counts)[wanted], counts[wanted]
        sums = np.zeros((len(wanted), DIMENSIONS), np.float32)
        for count in np.unique(counts[counts > 0]).tolist():
            words = np.flatnonzero(counts == count)
            for at in range(0, len(words), _CHUNK):
                chunk = words[at : at + _CHUNK]
                halves = self._vectors[tokens[starts[chunk] + np.arange(count)[:, None]]]
                sums[chunk] = _widened(halves).sum(axis=0)
        return sums

    def is_common(self, word: str) -> bool:
        """Return whether a word's lower-case form is common enough to have its own vector."""
        return _WORD_START + word in self._tokens

    def _tokenize(self, word: str) -> list[int]:
        """Apply byte-pair encoding: repeatedly merge the adjacent pair with the lowest rank."""
        known = self._tokens
        if (whole := known.get(_WORD_START + word)) is not None:
            return [whole]
        parts = [_WORD_START, *word]
        ranks = [known.get(a + b, _NO_TOKEN) for a, b in pairwise(parts)]
        while (lowest := min(ranks, default=_NO_TOKEN)) < _NO_TOKEN:
            at = ranks.index(lowest)
            parts[at] += parts.pop(at + 1)
            del ranks[at]
            if at:
                ranks[at - 1] = known.get(parts[at - 1] + parts[at], _NO_TOKEN)
            if at < len(ranks):
                ranks[at] = known.get(parts[at] + parts[at + 1], _NO_TOKEN)
        return [known[part] for part in parts]


class CachingWordVectors(WordVectors):
    """Faster for indexing in bulk. It holds words that may be deleted, so keep it only briefly."""

    def __init__(self) -> None:
        super().__init__()
        self._tokens_of: dict[str, list[int]] = {}

    def tokens(self, word: str) -> list[int]:
        if (tokens := self._tokens_of.get(word)) is None:
            if len(self._tokens_of) == _MAX_CACHED:
                self._tokens_of.clear()
            tokens = self._tokens_of[word] = super().tokens(word)
        return tokens


def _widened(halves: NDArray[np.float16]) -> Floats:
    """Convert finite values exactly, by moving their bits. `astype` is several times slower."""
    bits = halves.view(np.int16).astype(np.int32) << 13 & ~(0b111 << 28)
    widened: Floats = bits.view(np.float32) * np.float32(2.0**112)
    return widened


@cache
def _load_tokens() -> tuple[dict[str, int], NDArray[np.float16]]:
    """Return each token's id, and the vectors in id order."""
    package = Path(str(distribution("wordllama").locate_file("wordllama")))
    tokenizer = (package / "tokenizers" / "l2_supercat_tokenizer_config.json").read_bytes()
    weights = load_file(package / "weights" / "l2_supercat_256.safetensors")
    return json.loads(tokenizer)["model"]["vocab"], weights["embedding.weight"]
