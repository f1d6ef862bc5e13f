"""The real llama.cpp, with the smallest real model."""

import asyncio
import signal
import subprocess
import sys
from contextlib import aclosing

import pytest
from pydantic import BaseModel

from bot.llm.model import Line, ModelSetupError, ModelUnavailableError, Prompt
from tests.llm.asked import opened, say, unmetered
from tests.llm.local.downloaded import downloaded

TINY = {"name": "HuggingFaceTB/SmolLM2-135M-Instruct", "context_tokens": 2048}
CAPITAL = Prompt(("Be brief.",), (Line("user", "What is the capital of France?"),))
STORY = Prompt((), (Line("user", "Tell me a very long story about bees."),))
CHAT = """
import asyncio, sys
from bot.llm.model import Line, Prompt
from tests.llm.asked import opened, say, unmetered

async def main():
    async with opened(reply={reply}) as models:
        try:
            async for _ in models.reply.stream({story}, unmetered):
                print("begun", flush=True)
                await asyncio.Event().wait()
        except asyncio.CancelledError:
            print(await say(models.background, {capital}))

asyncio.run(main())
"""


class Place(BaseModel):
    city: str


@pytest.fixture
async def models():
    async with downloaded(TINY) as models:
        yield models


async def test_it_answers_and_keeps_its_logs_to_itself(capfd, models):
    capfd.readouterr()
    usages = []
    assert "Paris" in await say(models.reply, CAPITAL, usages.append)
    assert usages[0].model == models.reply.traits.name == "SmolLM2-135M-Instruct"
    assert usages[0].output_tokens > 0
    assert (models.reply.traits.small, models.reply.traits.tools) == (True, False)
    assert capfd.readouterr() == ("", "")


async def test_both_roles_share_one_model_which_fills_a_shape_the_same_way_twice(models):
    usages = []
    example = Line("user", "What is the capital of Italy?"), Line("assistant", '{"city": "Rome"}')
    prompt = Prompt(("Answer in JSON.",), (*example, *CAPITAL.lines))
    for model in (models.reply, models.background):
        assert await model.fill(prompt, Place, usages.append) == Place(city="Paris")
    assert usages[1].cache_read_tokens > usages[0].cache_read_tokens


async def test_an_abandoned_reply_makes_way_for_the_next(models):
    async with aclosing(models.reply.stream(STORY, unmetered)) as pieces:
        await anext(pieces)
        waiting = asyncio.create_task(say(models.background, CAPITAL))
    assert "Paris" in await waiting


async def test_a_prompt_past_the_context_is_refused(models):
    with pytest.raises(ModelSetupError, match="too long"):
        await say(models.reply, Prompt((), (Line("user", "bee " * 3000),)))


@pytest.mark.usefixtures("models")
async def test_the_deadline_holds_while_a_long_prompt_is_read():
    async with opened(reply=TINY | {"deadline_seconds": 0.05}) as models:
        with pytest.raises(ModelUnavailableError, match="in time"):
            await say(models.reply, Prompt((), (Line("user", "bee " * 1500),)))


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.usefixtures("models")
def test_it_still_answers_after_ctrl_c():
    command = [sys.executable, "-c", CHAT.format(reply=TINY, story=STORY, capital=CAPITAL)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as chat:
        assert chat.stdout.readline() == "begun\n"
        chat.send_signal(signal.SIGINT)
        said, logged = chat.communicate()
    assert "Paris" in said
    assert (chat.returncode, logged) == (0, "")


@pytest.mark.usefixtures("models")
@pytest.mark.parametrize("content", [b"", b"GGUF\x03\0\0\0", b"<html>Not found</html>"])
async def test_a_broken_file_gets_one_sentence(tmp_path, content, capfd):
    (tmp_path / "mine.gguf").write_bytes(content)
    async with opened(reply={"name": str(tmp_path / "mine.gguf")}) as models:
        with pytest.raises(ModelSetupError, match=r"could not load .*mine\.gguf"):
            await say(models.reply)
    assert capfd.readouterr().err == ""


async def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    async with opened() as models:
        with pytest.raises(ModelSetupError, match=r"ANTHROPIC_API_KEY.*\[local\]"):
            await say(models.reply)
