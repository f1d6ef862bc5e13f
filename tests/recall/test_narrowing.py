"""A segment too large to score in full, with everything relevant at its start."""

from datetime import UTC, timedelta

import pytest

from benchmarks.recall.histories import NOW, History
from bot.recall.candidates import SCORED_WHOLE
from bot.recall.index.segment import Segment
from bot.recall.query import Query, read_query
from bot.recall.ranking import Comparison, Weights
from bot.recall.word_vectors import WordVectors

LONG_AGO = NOW - timedelta(days=300)
EARLY = (
    (0, "Ben", "where is the spare kayak moored?"),
    (0, "Cleo", "Port Edgar"),
    (1, "Ana", "my train is the 7:15"),
    (2, "Cleo", "the roof is mended"),
)


@pytest.fixture(scope="module")
def ask():
    history, word_vectors = History(""), WordVectors()
    for day, author, text in EARLY:
        history.say(author, text, LONG_AGO + timedelta(days=day))
    for number in range(2 * SCORED_WHOLE):
        time = NOW - timedelta(hours=(2 * SCORED_WHOLE - number) // 10)
        history.say(f"Commuter{number % 7}", "my train was late again", time)
    segment = Segment(word_vectors)
    segment.add(history.messages)

    def ask(text, skip=(), **filters):
        query = Query(text, NOW, UTC, history.people["Ana"], **filters)
        refs = [message.ref for message in history.messages if message.text in skip]
        comparison = Comparison(
            [segment], read_query(query, [segment.speakers], word_vectors), refs
        )
        assert len(comparison.matches[0].rows) < SCORED_WHOLE
        ranked = comparison.ranked(Weights.shipped(embedded=False), 2)
        return [history.messages[found.ref.id - 1].text for found in ranked]

    return ask


def test_a_rare_word_brings_the_answer_that_follows_it(ask):
    assert "Port Edgar" in ask("where is the kayak moored?")


def test_a_common_word_is_found_by_its_speaker(ask):
    assert ask("which is my train?")[0] == "my train is the 7:15"


def test_a_filter_applies_before_the_best_are_chosen(ask):
    until = LONG_AGO + timedelta(days=2)
    assert ask("was the train late again?", until=until)[0] == "my train is the 7:15"


def test_a_day_is_found_with_no_word(ask):
    day = LONG_AGO + timedelta(days=2)
    assert ask(f"what happened on {day:%Y-%m-%d}?")[0] == "the roof is mended"


def test_what_is_in_the_prompt_is_left_out(ask):
    assert "Port Edgar" not in ask("where is the kayak moored?", skip=["Port Edgar"])


def test_a_search_that_meets_only_forgotten_rows_finds_nothing():
    history, word_vectors = History(""), WordVectors()
    for _ in range(SCORED_WHOLE + 1):
        history.say("Ben", "late", NOW)
    segment = Segment(word_vectors)
    segment.add(history.messages)
    segment.remove([message.ref for message in history.messages[-2000:]])
    reading = read_query(Query("zq9", NOW, UTC), [segment.speakers], word_vectors)
    assert Comparison([segment], reading).ranked(Weights.shipped(embedded=False), 2) == []
