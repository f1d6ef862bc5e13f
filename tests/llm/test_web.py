from dataclasses import replace

import pytest

from bot.config.models import ModelsSettings
from bot.llm.model import Line, ModelCutOffError, Prompt, Tool
from bot.llm.prices import cost
from bot.llm.web import WebAccess, WebPage
from bot.text.citations import web_link, without_citations
from tests.fakes.claude_web import Fetch, Says, Search
from tests.fakes.model_server import Answer, Call
from tests.fakes.openai import FakeOpenAI
from tests.llm.asked import HELLO, say, served_by

PAGE = "https://www.example.org/bees"
LINK = f" [[example.org]](<{PAGE}>)"


@pytest.fixture
async def model(claude):
    async with served_by(claude) as models:
        yield models.reply


def declared(claude):
    return {tool["name"]: tool for tool in claude.requests[-1].body.get("tools", [])}


async def test_a_search_is_cited_noted_and_billed(claude, model):
    web, usages = WebAccess(), []
    steps = (Says("Let me look."), Search("bees", PAGE), Says("Bees dance", PAGE, PAGE))
    claude.script(Answer(".", web=steps))
    reply = await say(model, meter=usages.append, web=web)
    assert reply == f"Let me look.\n\nBees dance{LINK}."
    assert without_citations(reply) == "Let me look.\n\nBees dance."
    assert (web.queries, web.cited) == (["bees"], [WebPage(PAGE, "A page")])
    tokens_alone = cost(replace(usages[0], web_searches=0), ModelsSettings())
    assert cost(usages[0], ModelsSettings()) == pytest.approx(tokens_alone + 0.01)


async def test_a_page_that_was_fetched_before_a_pause_is_cited_after_it(claude, model):
    web = WebAccess()
    failed = Fetch("https://gone.example/", error="url_not_accessible")
    claude.script(
        Answer(web=(failed, Fetch(PAGE)), ending="paused"),
        Answer(web=(Search("bees"), Says("So far", PAGE)), ending="paused"),
        Answer(web=(Says("Bees dance.", 0),)),
    )
    assert await say(model, web=web) == f"So far{LINK}\n\nBees dance.{LINK}"
    assert [role for role, _ in claude.requests[-1].messages] == ["user", "assistant"]
    assert (web.fetched, web.errors) == ([failed.url, PAGE], ["url_not_accessible"])


@pytest.mark.parametrize(("limit", "requests"), [(2, 3), (50, 6)])
async def test_a_model_that_never_stops_searching_is_stopped(claude, model, limit, requests):
    claude.answer = lambda _: Answer(web=(Search("more"),), ending="paused")
    with pytest.raises(ModelCutOffError):
        await say(model, web=WebAccess(max_searches=limit))
    assert len(claude.requests) == requests
    assert claude.requests[-1].body["tool_choice"] == {"type": "none"}


async def test_a_tool_knows_whether_the_web_has_spoken(claude, model):
    web, seen, usages = WebAccess(), [], []

    async def note(_):
        seen.append(web.has_results)

    claude.script(
        Answer(web=(Search("bees", error="unavailable"),), calls=(Call("note"),)),
        Answer(web=(Search("bees"),), calls=(Call("note"),)),
    )
    await say(model, meter=usages.append, tools=[Tool("note", "Note.", {}, note)], web=web)
    assert seen == [False, True]
    assert [usage.web_searches for usage in usages] == [0, 1, 0]
    assert not claude.rejected


async def test_a_search_is_billed_though_the_stream_breaks(claude, model):
    usages = []
    claude.script(Answer("Bees", web=(Search("bees"),), ending="early"))
    with pytest.raises(ModelCutOffError):
        await say(model, meter=usages.append, web=WebAccess())
    assert usages[0].web_searches == 1


async def test_only_addresses_from_a_person_or_a_search_may_be_opened(claude, model):
    await say(model, replace(HELLO, context=f"Remembered: {PAGE}"), web=WebAccess())
    assert declared(claude)["web_fetch"]["url_sources"] == {
        "user_input": {"type": "none"},
        "client_tool_results": {"type": "none"},
        "server_tool_results": {
            "type": "only",
            "tools": [{"type": "tool_reference", "name": "web_search"}],
        },
    }
    await say(model, Prompt((), (Line("user", f"Read {PAGE}"),)), web=WebAccess(max_searches=0))
    assert list(declared(claude)) == ["web_fetch"]
    assert declared(claude)["web_fetch"]["url_sources"]["user_input"] == {"type": "all"}


@pytest.mark.parametrize("key", ["allowed_domains", "blocked_domains"])
async def test_the_limits_reach_both_tools(claude, model, key):
    await say(model, web=WebAccess(2, 3, **{key: ("example.org",)}))
    limits = [(t["max_uses"], t[key], t["allowed_callers"]) for t in declared(claude).values()]
    assert limits == [(2, ["example.org"], ["direct"]), (3, ["example.org"], ["direct"])]


async def test_the_web_is_off_unless_asked_for(claude, model):
    await say(model)
    assert model.traits.web
    assert not declared(claude)


async def test_an_organisation_without_search_still_gets_replies(claude, model):
    claude.web_enabled = False
    assert await say(model, web=WebAccess()) == "Noted."
    assert (model.traits.web, model.traits.tools) == (False, True)


async def test_other_providers_have_no_web():
    async with FakeOpenAI() as server, served_by(server) as models:
        assert await say(models.reply, web=WebAccess()) == "Noted."
        assert not models.reply.traits.web
        assert not server.requests[0].tools


@pytest.mark.parametrize(
    ("url", "link"),
    [
        ("https://a.org/B_(c)?d=1&e#f", " [[a.org]](<https://a.org/B_%28c%29?d=1&e#f>)"),
        ("https://a.org/>)|<!here>\n`", " [[a.org]](<https://a.org/%3E%29%7C%3C%21here%3E%0A%60>)"),
        ("https://a.org/" + "b" * 600, " [[a.org]](<https://a.org>)"),
        ("https://bank.example@a.org/", ""),
        ("javascript:alert(1)", ""),
    ],
)
def test_an_address_cannot_leave_its_link(url, link):
    assert web_link(url) == link
