import asyncio
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from adapters.terminal.markdown import finished_blocks
from adapters.terminal.screen import Screen
from bot.answers import Action, Answer, Item

OWN_SEQUENCES = re.compile(r"\x1b\[(?:[\d;]*m|\?25[lh]|2K|1A)|\r")
REPLY = "# Tea\n\nUse `List<int>` or List<int>.\nTwo lines.\n\n1. Boil\n\n2. Pour\n\n```py\nx = 1\n\ny = 2\n```\nDone."  # noqa: E501


def screen_on(*, terminal):
    console = Console(
        file=io.StringIO(), force_terminal=terminal, width=60, _environ={"TERM": "xterm"}
    )
    return Screen(console), console.file


async def pieces_of(text, size=3):
    for start in range(0, len(text), size):
        yield text[start : start + size]


def left_on_screen(output):
    """Replay the erasing that a terminal would do."""
    lines = [""]
    for part in re.split(r"(\n|\x1b\[2K|\x1b\[1A)", output):
        match part:
            case "\n":
                lines.append("")
            case "\x1b[2K":
                lines[-1] = ""
            case "\x1b[1A":
                lines.pop()
            case _:
                lines[-1] += OWN_SEQUENCES.sub("", part)
    return "\n".join(lines)


@pytest.mark.parametrize("size", [1, 7, 1000])
async def test_a_streamed_reply_is_left_on_screen_once_however_it_was_cut(size):
    screen, output = screen_on(terminal=True)
    await screen.stream(pieces_of(REPLY, size))
    assert left_on_screen(output.getvalue()) == (
        "Tea\n\nUse List<int> or List<int>.\nTwo lines.\n\n 1 Boil\n 2 Pour\n\n"
        "  x = 1\n\n  y = 2\n\nDone.\n\n"
    )


async def test_a_pipe_gets_the_reply_as_it_was_written():
    screen, output = screen_on(terminal=False)
    await screen.stream(pieces_of(REPLY))
    await screen.stream(pieces_of(""))
    assert output.getvalue() == REPLY + "\n"


async def test_an_interrupted_reply_stays_and_the_cursor_comes_back():
    screen, output = screen_on(terminal=True)

    async def interrupted():
        yield "Half a"
        raise asyncio.CancelledError

    with pytest.raises(asyncio.CancelledError):
        await screen.stream(interrupted())
    assert left_on_screen(output.getvalue()) == "Half a\n\n"
    assert "\x1b[?25h" in output.getvalue()


def test_an_answer_in_a_pipe_is_plain_and_says_what_to_type():
    screen, output = screen_on(terminal=False)
    forget = Action("Forget", "/memory forget 7")
    item = Item("tea", r"**best\_tea**: " + "very " * 30 + "[red]hot", (forget,))
    screen.show(Answer("What I know:", (item,), (Action("Next", "/memory show page=2"),)))
    assert output.getvalue().splitlines() == [
        "What I know:",
        "best_tea: " + "very " * 30 + "[red]hot",
        "  Forget: /memory forget 7",
        "  Next: /memory show page=2",
    ]


@pytest.mark.parametrize("terminal", [True, False])
@pytest.mark.parametrize(
    "text",
    [
        "a\x1b]0;title\x07b\x1b[2Jc\x9b2Jd\x08\x1bc",
        "&#27;[2J &#x9b;2J",
        "<https://example.org/%1B%5B2J> [x](https://example.org/\x1b[2J) ![\x1b[2J](x)",
        "```\x1b[2J\n\x1b[2J\n```",
    ],
)
async def test_no_escape_sequence_gets_through(terminal, text):
    screen, output = screen_on(terminal=terminal)
    await screen.stream(pieces_of(text, 2))
    screen.show(Answer(text, (Item(text, text, (Action(text, text),)),)))
    screen.note(text)
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", OWN_SEQUENCES.sub("", output.getvalue()))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(["\n", "\n\n", "```", "- ", "1. ", "> ", "word", "    ", "|a|"])))
def test_splitting_off_finished_blocks_loses_nothing(parts):
    finished, rest = finished_blocks("".join(parts))
    assert finished + rest == "".join(parts)
    assert finished[-1:] in ("", "\n")
