from datetime import UTC

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.recall.histories import NOW, History, Purpose, read_chats
from benchmarks.recall.network import fit_network
from benchmarks.recall.softmax import Example, fit_softmax
from bot.recall.index.segment import Segment
from bot.recall.query import Query, read_query
from bot.recall.ranking import Comparison, Weights
from bot.recall.relevance import relevance_signals, relevant
from bot.recall.word_vectors import WordVectors

WEIGHTS = Weights.shipped(embedded=False)
CUES = "I Ana dog when ? May 8 東京 . it"
TEXTS = st.text() | st.lists(st.sampled_from(CUES.split())).map(" ".join)


@pytest.fixture(scope="module")
def word_vectors():
    return WordVectors()


def compare(history, query, word_vectors):
    segment = Segment(word_vectors)
    segment.add(history.messages)
    return Comparison([segment], read_query(query, [segment.speakers], word_vectors))


@pytest.fixture(scope="module")
def asked(word_vectors):
    return [
        (question, compare(chat, question.query, word_vectors))
        for chat in read_chats()
        for question in chat.questions
    ]


def test_the_shipped_weights_were_fitted_on_these_signals(asked):
    firsts = [(comparison.ranked(WEIGHTS, 1), comparison) for _, comparison in asked]
    assert {name for best, _ in firsts for name in best[0].signals} == {*WEIGHTS.close, "odds"}
    assert set(WEIGHTS.hidden) == set(WEIGHTS.close)
    assert set(relevance_signals(*firsts[0])) == set(WEIGHTS.bearing)


def test_chats_get_their_evidence_and_small_talk_nothing(asked):
    found, bothered = [], []
    for question, comparison in asked:
        attached = {result.ref.id for result in relevant(comparison, WEIGHTS, 6)}
        if question.purpose is Purpose.SMALL_TALK:
            bothered.append(bool(attached) and not comparison.parsed.small_talk)
        elif question.evidence:
            found.append(bool(attached & question.evidence))
    assert np.mean(found) > 0.85
    assert np.mean(bothered) <= 0.1


@given(said=st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=5), text=TEXTS, previous=TEXTS)
def test_any_text_ranks_every_row_once(word_vectors, said, text, previous):
    history = History("")
    for author, words in said:
        history.say(author, words, NOW)
    ranked = compare(history, Query(text, NOW, UTC, 1, previous), word_vectors).ranked(WEIGHTS, 10)
    assert sorted(result.ref.id for result in ranked) == [
        message.id for message in history.messages
    ]
    assert np.isfinite([result.score for result in ranked]).all()


def test_fitting_recovers_known_weights():
    chance = np.random.default_rng(0)
    tables = chance.normal(size=(200, 2, 20))
    odds = np.exp(2 * tables[:, 0] - tables[:, 1])
    examples = [
        Example({"a": a, "b": b}, row / row.sum()) for (a, b), row in zip(tables, odds, strict=True)
    ]
    assert fit_softmax(examples, penalty=0.01) == pytest.approx({"a": 2, "b": -1}, abs=0.02)


def test_the_hidden_layer_learns_what_no_sum_can():
    tables = np.random.default_rng(0).normal(5, 2, size=(600, 2, 20)).astype(np.float32)
    best = np.abs(tables[:, 0] - tables[:, 1]).argmax(axis=1)
    examples = [
        Example({"a": a, "b": b}, np.arange(20) == row)
        for (a, b), row in zip(tables, best, strict=True)
    ]
    weights = Weights({}, bearing={}, **fit_network(examples))
    chosen = [weights.close_scores(["a", "b"], table).argmax() for table in tables]
    assert np.mean(chosen == best) > 0.8
