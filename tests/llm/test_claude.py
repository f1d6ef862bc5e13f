from dataclasses import replace

import pytest

from bot.llm.model import Line, Media, ModelSetupError, Prompt
from tests.fakes.model_server import Fault
from tests.llm.asked import HELLO, PNG, Facts, opened, say, served_by, unmetered

RULES = "Be kind. " * 300


@pytest.fixture
async def models(claude):
    async with served_by(claude) as models:
        yield models


async def test_sonnet_replies_and_haiku_does_the_rest(claude, models):
    await say(models.reply)
    await models.background.fill(HELLO, Facts, unmetered)
    assert [request.model.split("-")[1] for request in claude.requests] == ["sonnet", "haiku"]
    assert claude.requests[0].body["output_config"] == {"effort": "low"}


async def test_each_turn_reads_all_of_the_last_from_the_cache(models):
    usages, lines = [], ()
    for turn in range(3):
        lines += (Line("user", f"Ana says {turn}"), Line("user", f"Bo says {turn}"))
        media = (Media("hive.png", "image/png", PNG),)
        prompt = Prompt((RULES, "Facts"), lines, f"It is {turn} o'clock.", media)
        lines += (Line("assistant", await say(models.reply, prompt, usages.append)),)
    first, second, third = usages
    assert second.cache_read_tokens == first.cache_write_tokens > 0
    assert third.cache_read_tokens == second.cache_read_tokens + second.cache_write_tokens


async def test_the_rules_stay_cached_when_the_facts_change(models):
    usages = []
    for facts in ("Ana keeps bees.", "Bo keeps hens."):
        await say(models.reply, replace(HELLO, system=(RULES, facts)), usages.append)
    assert usages[1].cache_read_tokens == len(RULES) // 4


async def test_a_transcript_that_is_read_once_is_not_cached(models):
    usages = []
    await models.background.fill(Prompt((), (Line("user", RULES),)), Facts, usages.append)
    assert usages[0].cache_write_tokens == 0


async def test_files_and_context_follow_the_breakpoint(claude, models):
    media = (Media("a.png", "image/png", PNG), Media("b.pdf", "application/pdf", b"%PDF-1.7"))
    await say(models.reply, replace(HELLO, context="It is noon.", media=media))
    blocks = claude.requests[0].body["messages"][0]["content"]
    assert [(block["type"], "cache_control" in block) for block in blocks] == [
        ("text", True),
        ("image", False),
        ("document", False),
        ("text", False),
    ]


async def test_an_unreadable_image_costs_neither_the_reply_nor_later_images(claude, models):
    prompt = replace(HELLO, media=(Media("a.png", "image/png", PNG),))
    claude.script(Fault(400, "Could not process image"))
    await say(models.reply, prompt)
    assert "cannot see it" in claude.requests[-1].last
    await say(models.reply, prompt)
    assert claude.requests[-1].body["messages"][0]["content"][-1]["type"] == "image"


async def test_a_model_without_effort_is_asked_for_it_only_once(claude):
    async with served_by(claude, name="claude-haiku-4-5") as models:
        assert [await say(models.reply), await say(models.reply)] == ["Noted.", "Noted."]
    assert len(claude.rejected) == 1


@pytest.mark.parametrize("workspace", [None, "wrkspc_other"])
async def test_a_key_for_several_workspaces_needs_the_setting(claude, workspace):
    claude.workspaces = {"wrkspc_1", "wrkspc_2"}
    account = {"api_key": claude.key, "base_url": claude.url}
    async with opened(account | {"workspace_id": workspace}) as models:
        for attempt in (say, type(models.reply).check):
            with pytest.raises(ModelSetupError, match=r"set anthropic\.workspace_id"):
                await attempt(models.reply)
    async with opened(account | {"workspace_id": "wrkspc_2"}) as models:
        await models.background.check()
        assert await say(models.reply) == "Noted."
