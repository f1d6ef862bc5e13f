"""Outside tools and web search, through the real SDKs."""

from contextlib import asynccontextmanager

import pytest

from bot.events import Visibility
from tests.fakes.claude import FakeClaude
from tests.fakes.claude_web import Fetch, Says, Search
from tests.fakes.model_server import Answer, Call
from tests.fakes.openai import FakeOpenAI
from tests.fakes.world import ADMIN, ANA, BEN, GENERAL, channel
from tests.llm.asked import served_by
from tests.outside.steps import press, request_in, turn_on, with_tools

STAFF = channel("staff", Visibility.PRIVATE)
PAGE = "https://example.org/bees"
LINK = f" [[example.org]](<{PAGE}>)"


@asynccontextmanager
async def answered_by(world, provider):
    async with provider() as server, served_by(server) as models:
        world.model = models.reply
        yield server


@pytest.fixture
async def claude(world):
    async with answered_by(world, FakeClaude) as claude:
        await world.restart(tools={"web_search": True, "web_fetch": True})
        for place in (GENERAL, STAFF):
            await turn_on(world, place, "web_search", "web_fetch")
        yield claude


def server_tools(request):
    return [tool["name"] for tool in request.body.get("tools", []) if "type" in tool]


@pytest.mark.parametrize("provider", [FakeClaude, FakeOpenAI])
async def test_each_provider_calls_at_once_and_after_a_press(world, provider):
    async with answered_by(world, provider) as server, with_tools(world) as kit:
        calls = Call("kit__lookup", {"text": "Ghent"}), Call("kit__post", {"text": "Sun!"})
        server.script(Answer(calls=calls), "May I?", "Posted.")
        exchange = await world.say(ANA, "Post the weather")
        assert "sunny" in server.requests[-1].text
        await press(world, exchange)
    assert exchange.reply == "Posted.\n\nTools used: `kit.lookup`, `kit.post`"
    assert kit.calls == [("lookup", {"text": "Ghent"}), ("post", {"text": "Sun!"})]


async def test_a_public_turn_searches_cites_and_then_cannot_write(world, claude):
    steps = Search("bees", PAGE), Fetch(PAGE), Says("Bees dance.", PAGE)
    saving = Call("remember_fact", {"key": "hobby", "value": "bees"})
    claude.script(Answer(web=steps, calls=(saving,)), "Enjoy.")
    exchange = await world.say(ANA, "I keep bees. Do they dance?")
    assert exchange.reply == f"Bees dance.{LINK}\n\nEnjoy.\n\nTools used: `web_search`, `web_fetch`"
    assert await world.rows("SELECT * FROM memories") == []


async def test_a_turn_with_the_web_reads_only_public_memory(world, claude):
    await world.restart(recall={"enabled": False})
    await world.say(BEN, "Our supplier is Quillworks", STAFF)
    await world.say(BEN, "Our old supplier was Inkwell")
    await world.idle()
    await world.run(ANA, "/wellkept remind Call Quillworks at=3d", STAFF)
    calls = Call("search_memory", {"query": "supplier"}), Call("list_schedules")
    claude.script(Answer(calls=calls), "Inkwell.")
    await world.say(ANA, "Who supplies us?", STAFF)
    assert server_tools(claude.requests[-1]) == ["web_search", "web_fetch"]
    assert "Inkwell" in claude.requests[-1].text
    assert "Quillworks" not in claude.requests[-1].text


async def test_any_other_turn_searches_after_a_press_with_the_query_alone(world, claude):
    await world.run(ANA, "/memory set allergy stings", STAFF)
    claude.script(Answer(calls=(Call("web_search", {"query": "do bees dance"}),)), "May I?")
    exchange = await world.say(ANA, "Do bees dance?", STAFF)
    assert '{"query": "do bees dance"}' in request_in(exchange).text
    claude.script(Answer(web=(Search("bees", PAGE), Says("They waggle.", PAGE))), "Yes.")
    await press(world, exchange)
    *asking, search, answering = claude.requests
    assert not any(map(server_tools, [*asking, answering]))
    assert (search.messages, search.tools) == ([("user", "do bees dance")], ["web_search"])
    assert "stings" not in search.text
    assert "They waggle" in answering.text
    assert exchange.reply == f"Yes.\n\nTools used: `web_search`{LINK}"
    assert "$0.01" in await world.command(ADMIN, "/wellkept usage")


async def test_nothing_is_sent_once_the_spending_cap_is_reached(world, claude):
    await world.restart(limits={"person_daily_dollars": 0.000001})
    await world.run(ANA, "/memory set allergy stings", STAFF)
    claude.script(Answer(calls=(Call("web_search", {"query": "bees"}),)), "May I?")
    exchange = await world.say(ANA, "Do bees dance?", STAFF)
    assert "spending cap" in (await press(world, exchange)).text
    assert len(claude.requests) == 2


async def test_the_web_is_not_offered_where_it_is_off_or_to_another_provider(world, claude):
    await world.say(ANA, "Hello", channel("games"))
    assert not [name for name in claude.requests[-1].tools if "web" in name]
    async with answered_by(world, FakeOpenAI) as other:
        await world.restart()
        await world.say(ANA, "Hello")
        assert "only when Claude" in await world.command(ADMIN, "/wellkept tools")
    assert not [name for name in other.requests[-1].tools if "web" in name]
