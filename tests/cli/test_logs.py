import errno
import logging
from contextlib import redirect_stderr

import pytest

from adapters.cli.logs import PrivateLog
from bot.clock import zone_named
from bot.errors import InputError, StorageError


@pytest.fixture
def logged(capsys):
    def logged(name, message, *arguments, level=logging.WARNING, error=None):
        logger = logging.Logger(name)
        logger.addHandler(PrivateLog())
        logger.log(level, message, *arguments, exc_info=error)
        return capsys.readouterr().err

    return logged


def test_of_a_library_only_the_fixed_wording_and_the_numbers_are_kept(logged):
    line = logged("discord.http", "%s %s got 429. Retrying in %.2f s.", "POST", "/hook/token", 1.5)
    assert line == "discord.http: … … got 429. Retrying in 1.5 s.\n"


def test_a_message_that_a_library_formatted_itself_is_withheld(logged):
    line = logged("slack_bolt", "Unhandled request ({'text': 'I keep bees'})")
    assert line == "slack_bolt: warning in logged\n"
    assert logged("httpx", "GET %s", "/", level=logging.INFO) == ""


def test_an_exception_is_named_and_placed_but_not_quoted(logged):
    with pytest.raises(InputError, match="bees") as raised:
        zone_named("bees")
    line = logged("bot.chat", "A reply failed", error=raised.value)
    assert line.startswith("A reply failed (InputError at clock.py:")
    assert "bees" not in line
    assert "bees" not in logged("asyncio", "Task failed", error=KeyError("bees"))


def test_our_own_words_are_shown_on_one_line(logged):
    line = logged("bot.jobs", "Job %s failed", "7\n\x1b", error=StorageError("The disk is full."))
    assert line == "Job 7   failed (The disk is full.)\n"


def test_a_log_on_a_full_disk_stops_nothing(logged):
    class FullDisk:
        def write(self, text):
            raise OSError(errno.ENOSPC, "No space left on device")

    with redirect_stderr(FullDisk()):
        assert logged("bot.jobs", "Lost") == ""
    assert logged("bot.jobs", "Kept") == "Kept\n"
