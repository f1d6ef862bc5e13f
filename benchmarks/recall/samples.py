"""The questions to fit on, compared with their histories, and weighted by set."""

from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.recall.assistant import with_assistant
from benchmarks.recall.histories import History, Purpose, Question, crowded, in_bursts, read_chats
from benchmarks.recall.public_sets import LOCOMO
from bot.recall.embedder import Embedder
from bot.recall.index.segment import Segment
from bot.recall.query import read_query
from bot.recall.ranking import Comparison
from bot.recall.word_vectors import WordVectors

CHATS = "chats"
_MOST_QUESTIONS = 800  # Of one history.
_HISTORIES_WITH_UNRELATED = 2  # Of one set.
# LoCoMo's labels are the cleanest. LifeBench's are noisy, and QMSum's are long spans.
_WEIGHTS = {
    LOCOMO: 3,
    f"{LOCOMO} in bursts": 2.25,
    "lifebench_en": 0.5,
    "qmsum": 0.5,
}


class Sample(NamedTuple):
    """A question compared with its history. A message's row number is its id."""

    set_name: str
    history: int
    """The history's place in its set."""
    question: Question
    comparison: Comparison

    def wanted(self, rows: np.ndarray) -> np.ndarray:
        evidence = list(self.question.evidence)
        return np.isin(rows, evidence) * _WEIGHTS.get(self.set_name, 1) / len(evidence)


def with_variants(sets: dict[str, list[History]]) -> dict[str, list[History]]:
    """Add LoCoMo rewritten as other kinds of chat, and the project's chats alone and in a crowd."""
    locomo, chats = sets[LOCOMO], read_chats()
    return sets | {
        f"{LOCOMO} in bursts": [in_bursts(history) for history in locomo],
        f"{LOCOMO} with an assistant": [
            with_assistant(history, [*locomo[:at], *locomo[at + 1 :]], known=at % 2 == 1)
            for at, history in enumerate(locomo)
        ],
        CHATS: chats,
        f"{CHATS} in a {LOCOMO} crowd": [
            crowded(chat, locomo[at % len(locomo)]) for at, chat in enumerate(chats)
        ],
    }


def unrelated_questions(history: History) -> list[Question]:
    """Return messages that nothing in the history bears on, from someone who has not spoken."""
    lines = Path(__file__).with_name("unrelated.txt").read_text("utf-8").splitlines()[1:]
    query = replace(history.questions[0].query, asker_id=len(history.people) + 1, previous="")
    return [
        Question(replace(query, text=line), frozenset(), purpose=Purpose.NEW_TOPIC)
        for line in lines
    ]


def spread_over(questions: list[Question], most: int) -> list[Question]:
    """Return at most `most` of the questions, evenly spaced."""
    return questions[:: -(-len(questions) // most) or 1]


async def samples_from(
    sets: dict[str, list[History]], embedder: Embedder | None = None
) -> AsyncIterator[Sample]:
    word_vectors = WordVectors()
    for name, histories in sets.items():
        for at, history in enumerate(histories):
            segment = await _indexed(history, word_vectors, embedder)
            questions = spread_over(history.questions, _MOST_QUESTIONS)
            if at < _HISTORIES_WITH_UNRELATED:
                questions += unrelated_questions(history)[at::_HISTORIES_WITH_UNRELATED]
            for question in questions:
                parsed = read_query(question.query, [segment.speakers], word_vectors)
                embedding = await embedder.for_query(question.query.text) if embedder else None
                comparison = Comparison([segment], parsed, (), embedding)
                yield Sample(name, at, question, comparison)


async def _indexed(
    history: History, word_vectors: WordVectors, embedder: Embedder | None
) -> Segment:
    segment = Segment(word_vectors)
    segment.add(history.messages)
    for start in range(0, len(history.messages) if embedder else 0, 32):
        batch = history.messages[start : start + 32]
        vectors = await embedder.for_storage([message.text for message in batch])
        segment.embed({message.ref: vector for message, vector in zip(batch, vectors, strict=True)})
    return segment
