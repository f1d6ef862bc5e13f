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

from bot.recall.arrays import Floats

DIMENSIONS = 256
_WORD_START = "▁"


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
        if not (word.isascii() and word.isalpha()):
            return None
        tokens = self._tokenize(word)
        if len(tokens) > 1:
            tokens = min(tokens, self._tokenize(word.capitalize()), key=len)
        vector: Floats = self._vectors[tokens].sum(axis=0, dtype=np.float32)
        return vector

    def is_common(self, word: str) -> bool:
        """Return whether a word's lower-case form is common enough to have its own vector."""
        return _WORD_START + word in self._tokens

    def _tokenize(self, word: str) -> list[int]:
        """Apply byte-pair encoding: repeatedly merge the adjacent pair with the lowest rank."""
        known = self._tokens
        if (whole := known.get(_WORD_START + word)) is not None:
            return [whole]
        parts = [_WORD_START, *word]
        while merges := [
            (known[a + b], at) for at, (a, b) in enumerate(pairwise(parts)) if a + b in known
        ]:
            _, at = min(merges)
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
        return [known[part] for part in parts]


@cache
def _load_tokens() -> tuple[dict[str, int], NDArray[np.float16]]:
    """Return each token's id, and the vectors in id order."""
    package = Path(str(distribution("wordllama").locate_file("wordllama")))
    tokenizer = (package / "tokenizers" / "l2_supercat_tokenizer_config.json").read_bytes()
    weights = load_file(package / "weights" / "l2_supercat_256.safetensors")
    return json.loads(tokenizer)["model"]["vocab"], weights["embedding.weight"]
