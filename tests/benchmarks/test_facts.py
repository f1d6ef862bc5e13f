"""The benchmark of fact extraction can tell right from wrong."""

import pytest

from benchmarks.facts.chats import Chat, Label, read_chats
from benchmarks.facts.scoring import Stored, judge

CHAT = Chat("", "", expected=[Label("Ana", "like", "jazz")], tolerated=[Label("Ana", "", "sister")])


@pytest.mark.parametrize(
    ("fact", "right", "wrong"),
    [
        (Stored("Ana", "favourite_music", "Jazz"), 1, 0),
        (Stored("Ana", "dislikes", "jazz"), 0, 1),
        (Stored("Ben", "likes", "jazz"), 0, 1),
        (Stored("Ana", "likes", "opera"), 0, 1),
        (Stored("Ana", "family", "a sister"), 0, 0),
    ],
)
def test_a_fact_needs_the_right_person_kind_and_words(fact, right, wrong):
    outcome = judge(CHAT, [fact])
    assert (len(outcome.right), len(outcome.wrong)) == (right, wrong)
    assert len(outcome.missed) == 1 - right


def test_a_third_of_the_scored_chats_hold_no_fact_and_none_is_tuned_on():
    scored, development = read_chats("scored"), read_chats("development")
    assert len(scored) >= 60
    assert sum(not chat.expected for chat in scored) >= len(scored) / 3
    assert not any(a.conversations == b.conversations for a in scored for b in development)
