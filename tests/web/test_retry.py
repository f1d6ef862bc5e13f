"""Retry replaces a reply only with a finished one, and only the reply that it names."""

import asyncio
import re

import pytest

from bot.llm.model import ModelUnavailableError
from tests.fakes.model import Calls, text_of
from tests.web.steps import (
    KITCHEN,
    OWNER,
    client_of,
    events_of,
    log_in,
    say,
    texts,
    urls_of,
    watched,
)

OVERLOADED = ModelUnavailableError("The model is overloaded (529).")


async def press_retry(owner, chat, html):
    post = re.findall(r'name="post" value="(\w+)"', html)[-1]
    return await owner.post(f"{chat}/retry", data={"post": post})


@pytest.mark.parametrize("failure", [OVERLOADED, ["Half a", OVERLOADED], ""])
async def test_a_failed_retry_keeps_the_reply_and_the_next_replaces_it(world, owner, failure):
    chat, *_ = await urls_of(world)
    world.model.script("Try quince.", failure, "Try medlar.")
    shown = await say(owner, chat, "Which?")
    shown = await watched(owner, await press_retry(owner, chat, shown))
    assert "Try quince." in shown
    assert "kept the earlier one" in shown
    assert ("529" in shown) == bool(failure)
    assert await texts(world) == ["Which?", "Try quince."]

    shown = await watched(owner, await press_retry(owner, chat, shown))
    assert not re.search("quince|earlier one", shown)
    assert await texts(world) == ["Which?", "Try medlar."]
    await world.run(OWNER, "/memory forget m1", KITCHEN)
    assert await texts(world) == []


async def test_a_stopped_retry_keeps_the_reply(world, owner):
    chat, *_ = await urls_of(world)
    await say(owner, chat, "Which?")
    world.model.answer = lambda prompt: asyncio.Event().wait()
    retrying = await owner.post(f"{chat}/retry")
    await owner.post(f"{chat}/stop")
    assert "kept the earlier one" in await watched(owner, retrying)
    assert await texts(world) == ["Which?", "Noted."]


async def test_a_question_that_got_no_reply_is_answered(world, owner):
    chat, *_ = await urls_of(world)
    world.model.script(OVERLOADED, "Try quince.")
    await watched(owner, await press_retry(owner, chat, await say(owner, chat, "Which?")))
    assert await texts(world) == ["Which?", "Try quince."]


async def test_a_stale_tab_replaces_nothing(world, owner):
    chat, *_ = await urls_of(world)
    stale = await say(owner, chat, "One")
    await say(owner, chat, "Two")
    assert "has changed" in events_of(await press_retry(owner, chat, stale))["refused"]
    assert await texts(world) == ["One", "Noted.", "Two", "Noted."]
    assert len(world.model.prompts) == 2


async def test_without_its_files_a_message_is_not_retried(world, owner):
    chat, *_ = await urls_of(world)
    shown = await say(owner, chat, "Which?", files={"files": ("list.txt", b"Orchard")})
    await world.restart()
    async with client_of(world) as again:
        await log_in(again)
        assert "its files" in events_of(await press_retry(again, chat, shown))["refused"]
    assert await texts(world) == ["Which?\n[attached: list.txt]", "Noted."]


@pytest.mark.parametrize("summarised", [True, False])
async def test_the_old_reply_is_in_neither_the_prompt_nor_the_summary(world, owner, summarised):
    chat, *_ = await urls_of(world)
    await world.run(OWNER, "/chips add Orchard fruit Cedar", KITCHEN)
    await say(owner, chat, "Hello")
    world.model.script(
        "The best fruit is quince.", Calls("search_memory", words="fruit"), "Medlar."
    )
    await say(owner, chat, "Which is the best fruit?")
    if summarised:
        world.model.before_fill = lambda _: {"summary": "The best fruit is quince.", "facts": []}
        await world.idle()
        world.model.before_fill = lambda _: None
    await watched(owner, await owner.post(f"{chat}/retry"))
    seen = text_of(world.model.prompts[-1]) + world.model.tool_results[-1]
    assert ("quince" in seen, "Hello" in seen, "Cedar" in seen) == (False, True, True)
    await world.idle()
    assert "quince" not in await world.stored_text()
    assert "They said: Hello" in await world.stored_text()
