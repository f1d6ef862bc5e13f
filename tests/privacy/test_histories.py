import pytest
from hypothesis.stateful import run_state_machine_as_test

from bot.memory.cascade import DeletionCascade
from bot.store import memories
from bot.store.audience_filter import IN_AUDIENCE
from tests.privacy.histories import Community, many


def run_histories(count):
    run_state_machine_as_test(Community, settings=many(count))


def test_no_word_reaches_a_forbidden_audience_or_returns_once_forgotten():
    run_histories(60)
    assert Community.tally["words heard from elsewhere"]
    assert Community.tally["words forgotten"]


def test_the_histories_fail_without_the_audience_filter(monkeypatch):
    monkeypatch.setattr(memories, "_HEARD", memories._HEARD.replace(IN_AUDIENCE, "TRUE"))
    with pytest.raises(AssertionError, match="reached"):
        run_histories(300)


def test_the_histories_fail_if_forgetting_spares_echoes(monkeypatch):
    monkeypatch.setattr(DeletionCascade, "cut", lambda *_: None)
    with pytest.raises(AssertionError):
        run_histories(300)
