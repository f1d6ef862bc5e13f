"""What words mean, as WordLlama's static vectors: "puppy" lies near "dog".

Only the two data files in WordLlama's wheel are read. Importing the package would configure the
root logger, load a tokenizer that it no longer works with, and try a download.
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

from bot.recall.arrays import Floats

DIMENSIONS = 256
_WORD_START = "▁"


class WordVectors:
    """Vectors for words of the Latin alphabet. The length of one says how telling its word is."""

    def __init__(self) -> None:
        self._pieces, self._vectors = _read_pieces()
        # Without a cache, which would keep forgotten words.
        self._english, self._russian = Stemmer("english", 0), Stemmer("russian", 0)

    def stem(self, word: str) -> str:
        """Return what the inflections of a folded word have in common."""
        stem: str = (self._english if word.isascii() else self._russian).stemWord(word)
        return stem

    def vector(self, word: str) -> Floats | None:
        """Return the vector of a folded word, or None for numbers and other scripts."""
        if not (word.isascii() and word.isalpha()):
            return None
        pieces = self._cut(word)
        if len(pieces) > 1:
            pieces = min(pieces, self._cut(word.capitalize()), key=len)
        vector: Floats = self._vectors[pieces].sum(axis=0, dtype=np.float32)
        return vector

    def is_common(self, word: str) -> bool:
        """Say whether a word is written in lower case often enough to have a vector of its own."""
        return _WORD_START + word in self._pieces

    def _cut(self, word: str) -> list[int]:
        """Byte-pair encoding: join the neighbours whose union was learnt earliest, repeatedly."""
        known = self._pieces
        if (whole := known.get(_WORD_START + word)) is not None:
            return [whole]
        parts = [_WORD_START, *word]
        while joins := [
            (known[a + b], at) for at, (a, b) in enumerate(pairwise(parts)) if a + b in known
        ]:
            _, at = min(joins)
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
        return [known[part] for part in parts]


@cache
def _read_pieces() -> tuple[dict[str, int], NDArray[np.float16]]:
    """Return the number of each piece of a word, and the vectors in that order."""
    package = Path(str(distribution("wordllama").locate_file("wordllama")))
    tokenizer = (package / "tokenizers" / "l2_supercat_tokenizer_config.json").read_bytes()
    weights = load_file(package / "weights" / "l2_supercat_256.safetensors")
    return json.loads(tokenizer)["model"]["vocab"], weights["embedding.weight"]
