import asyncio
import json
import signal
import sqlite3
from contextlib import closing

import pytest

from adapters.cli.signals import ECHO_SECONDS
from tests.fakes.model_server import Answer, Fault
from tests.fakes.process import until

BACKSPACE, CTRL_C, ENTER, ESC, TAB = "\x7f", "\x03", "\r", "\x1b", "\t"


def summaries(host):
    with closing(sqlite3.connect(host.home / "wellkept.db")) as database:
        return database.execute("SELECT count(*) FROM memories WHERE kind = 'summary'").fetchone()[
            0
        ]


def replies(claude):
    return [request for request in claude.requests if not request.schema]


async def test_from_a_pipe_each_line_gets_its_own_plain_answer(host, claude):
    claude.script("**One**\x1b[2J.", "Two.")
    (host.folder / "plan.md").write_text("Sail at dawn.")
    lines = [
        "I am Zoë",
        "",
        "/memory set best_tea sencha",
        "/attach plan.md",
        "/etc/hosts, what is it?",
        "/memroy show",
        "/memory show",
        "/memory export",
        "/quit",
        "Never read",
    ]
    done = await host.run("chat", input="\r\n".join(lines).encode("utf-16"), env={"LC_ALL": "C"})

    assert done.status == 0
    assert done.out.startswith("**One**.\n")
    assert "\nTwo.\n" in done.out
    assert "Did you mean /memory?" in done.out
    assert "best_tea" in done.out
    assert not {"\x1b", "\\"} & set(done.out)
    first, second = replies(claude)
    assert "I am Zoë" in first.last
    assert "Sail at dawn." in second.last
    saved = done.out.rpartition("Saved as ")[2].strip()
    assert "sencha" in json.dumps(json.loads((host.folder / saved).read_text()))


async def test_users_and_projects_are_kept_apart(host):
    await host.run("chat", "--user", "Ana", "--project", "a", input="/memory set tea sencha")
    asked = [("ana", "A", "other"), ("Ben", "a", "main"), ("Ana", "b", "main")]
    runs = await asyncio.gather(
        *(
            host.run("chat", "--user", user, "--project", project, "--chat", chat, input="/memory")
            for user, project, chat in asked
        )
    )
    assert [(run.status, "sencha" in run.out) for run in runs] == [
        (0, True),
        (0, False),
        (0, False),
    ]


async def test_a_killed_conversation_is_archived_once_at_the_next_start(host):
    chat = await host.start("chat", env={"WELLKEPT_MEMORY__IDLE_SECONDS": "3"})
    await chat.type("One\nTwo\nThree\n/memory show\n")
    await until(lambda: chat.out.count("\n") > 3, chat.__repr__)
    await chat.kill()
    assert summaries(host) == 0

    await asyncio.sleep(3)
    for _ in range(2):
        assert (await host.run("chat")).status == 0
        assert summaries(host) == 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
async def test_a_signal_in_mid_reply_archives_and_exits_0(host, claude, stop):
    claude.script(Answer("Once upon a time", ending="hang"))
    chat = await host.start("chat")
    await chat.type("Tell me a story\n")
    await chat.expect("Once upon")
    assert await chat.stop(stop) == 0
    assert chat.err.endswith("Archiving…\nArchived.\n")
    assert summaries(host) == 1


@pytest.mark.parametrize("terminal", [True, False], ids=["window", "pipe"])
async def test_when_the_reader_goes_away_it_still_archives(host, claude, terminal):
    claude.script(Answer("Once upon a time. " * 200, chunk_delay=0.05))
    chat = await host.start("chat", terminal=terminal)
    await chat.type("Tell me a story\n")
    await chat.expect("Once upon")
    chat.close_output()
    assert await chat.wait() == 0
    assert "Unexpected" not in chat.err
    assert summaries(host) == 1


async def test_with_the_model_down_it_says_so_and_archives_later(host, claude):
    claude.answer = lambda request: Fault(529, retry=False)
    done = await host.run("chat", input="I keep bees\n")
    assert done.status == 0
    assert len(done.out.strip().splitlines()) == 1
    assert "will be archived the next time" in done.err
    assert "1 job failed, will retry" in (await host.run("doctor")).out

    claude.answer = None
    assert "No failed jobs" in (await host.run("doctor", "--retry")).out
    assert summaries(host) == 1
    assert "I keep bees" in claude.requests[-1].text


async def test_a_second_ctrl_c_skips_the_wait_and_loses_nothing(host, claude):
    claude.script("Hello.", Answer(ending="hang"))
    chat = await host.start("chat", terminal=True)
    await chat.expect("›")
    await chat.type("Hi" + ENTER)
    await chat.expect("Hello.")
    await chat.expect("›")
    await chat.type(CTRL_C)
    await chat.expect("Archiving…")
    await until(lambda: len(claude.requests) == 2)
    await asyncio.sleep(2 * ECHO_SECONDS)
    await chat.type(CTRL_C)
    await chat.expect("will be archived the next time")
    assert await chat.wait() == 0

    await host.run("chat")
    assert summaries(host) == 1


async def test_in_a_terminal_completion_a_form_and_ctrl_c_in_mid_reply(host, claude):
    claude.script(Answer("John is a **smith** and", ending="hang"))
    chat = await host.start("chat", terminal=True)
    await chat.expect("›")
    await chat.type("/chi")
    await chat.expect("/chips")
    await chat.type(TAB + " add" + ENTER)
    await chat.expect("Esc cancels")
    await chat.expect(":")
    await chat.type(ESC)
    await chat.expect("Cancelled.")
    await chat.expect("›")
    await chat.type("/chips add" + ENTER)
    await chat.expect("Esc cancels")
    await chat.type(ENTER.join(["Smith", "John,b,c,d,e,f", "He shoes horses.", ""]))
    await chat.expect("at most five keywords")
    await chat.expect("Name: Smith")
    await chat.type(ENTER + BACKSPACE * 2 + ENTER + ENTER)
    await chat.expect("›")
    await chat.type("Who is John?" + ENTER)
    await chat.expect("John is a smith")
    await chat.type(CTRL_C)
    await chat.expect("Archived.")
    assert await chat.wait() == 0
    assert "He shoes horses." in replies(claude)[0].system
    assert summaries(host) == 1


async def test_an_operator_erases_a_person(host):
    await host.run("chat", "--user", "Ana", input="/memory set locker quillfish")
    assert (await host.run("erase", "local:ana", input="n\n")).status == 1
    done = await host.run("erase", "local:ana", "--yes")
    assert (done.status, done.out[:14]) == (0, "Erased 1 fact.")
    assert all(b"quillfish" not in path.read_bytes() for path in host.home.glob("wellkept.db*"))
    again = await host.run("erase", "local:ben", "--yes")
    assert (again.status, again.err[:21]) == (1, "Nothing is kept about")
