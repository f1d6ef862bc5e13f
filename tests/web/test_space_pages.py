"""A space's pages show what is public, and nothing else."""

import re
from dataclasses import replace
from datetime import date, timedelta
from io import BytesIO
from itertools import pairwise
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.events import Platform, SpaceKey, UnreadableError, Visibility
from bot.llm.model import ModelUnavailableError
from bot.operations.overview import MOST_BARS, Step, steps_between
from bot.operations.space_memory import PAGE_SIZE
from bot.records import Chip
from tests.fakes.model import Calls, text_of
from tests.fakes.world import ADMIN, ANA, BEN, GENERAL, channel, dm
from tests.outside.steps import turn_on, with_tools
from tests.web.steps import KITCHEN, OWNER, client_of, events_of, log_in, urls_of
from tests.web.team import OPENED, SECRETS, STAFF, Source, space_url, store_past, team_life

pytestmark = pytest.mark.usefixtures("quick_parsing")

PUBLIC_THINGS = {
    "": "#general",
    "/decisions": "Use lighthouse",
    "/decisions?words=vendor": "Use lighthouse",
    "/documents": "lighthouse.txt",
    "/documents?words=TXT": "lighthouse.txt",
    "/shared": "hint is lighthouse",
    "/schedules": "Digest of #general",
    "/learning/plan": "#general",
}


def secrets_in(text):
    return [secret for secret in SECRETS if secret in text]


def removals_in(page):
    return re.findall(r'hx-delete="(/spaces/[^"]+)"', page.text)


def figures_in(page):
    return re.findall(r"<dd>(.*?)</dd>", page.text)


async def channel_id(world, place):
    return (await world.core.directory.scene(place)).channel.id


async def test_each_page_shows_what_is_public_and_nothing_private(world, owner):
    space = await team_life(world)
    assert secrets_in(await world.stored_text()) == list(SECRETS)
    with world.bot.history_sources.registered(Source(world, GENERAL, STAFF)):
        await world.run(ADMIN, "/wellkept learn confirm", STAFF)
        await world.run(ADMIN, "/wellkept learn confirm", GENERAL)
        for path, public in (PUBLIC_THINGS | {"/learning": "#general"}).items():
            page = (await owner.get(space + path)).text
            assert (public in page, secrets_in(page)) == (True, []), path
    assert figures_in(await owner.get(space))[:2] == ["4", "1"]
    assert "#opened" not in (await owner.get(f"{space}/schedules")).text


async def test_a_channel_that_turns_private_leaves_every_page(world, owner):
    space = await team_life(world)
    await world.change_channel(replace(GENERAL, visibility=Visibility.PRIVATE))
    for path in PUBLIC_THINGS:
        page = await owner.get(space + path)
        assert not re.search("lighthouse|#general", page.text), path
        assert page.status_code == 200


async def test_what_is_listed_can_be_removed_and_nothing_else_can(world, owner):
    space = await team_life(world)
    pages = [await owner.get(f"{space}/{name}") for name in ("decisions", "shared", "schedules")]
    listed = [url for page in pages for url in removals_in(page)]
    assert len(listed) == 4
    memories = await world.rows("SELECT 'shared/' || kind, id FROM memories")
    schedules = await world.rows("SELECT 'schedules', id FROM schedules")
    others = {f"{space}/{kind}/{number}" for kind, number in memories + schedules} - set(listed)
    for url in others:
        assert "refused" in events_of(await owner.delete(url)), url
    for url in listed:
        assert "done" in events_of(await owner.delete(url)), url
    for name in ("decisions", "documents", "shared", "schedules"):
        assert removals_in(await owner.get(f"{space}/{name}")) == []
    assert len(await world.rows("SELECT id FROM schedules")) == len(schedules) - 1
    kept = repr(await world.rows("SELECT text FROM memories WHERE kind <> 'summary'"))
    assert ("lighthouse" in kept, secrets_in(kept)) == (False, list(SECRETS[1:5]))


async def test_a_note_shared_from_a_private_place_is_listed_without_its_origin(world, owner):
    await world.run(ANA, "/remember The wifi is called Heron for=everyone", STAFF)
    shared = f"{await space_url(world)}/shared"
    assert "Heron" not in (await owner.get(shared)).text
    await world.run(ANA, "/memory share n1")
    page = await owner.get(shared)
    assert ("Heron" in page.text, "Ana" in page.text, secrets_in(page.text)) == (True, True, [])
    await owner.delete(*removals_in(page))
    assert "Heron" not in (await owner.get(shared)).text
    assert "Heron" in await world.command(ANA, "/memory show", STAFF)


async def test_a_question_hears_only_what_is_public_and_stores_nothing_but_its_cost(world, owner):
    space = await team_life(world)
    await world.core.chips.save(Chip(int(space[8:]), "Vendors", "Ask finance.", ("vendor",)))
    world.model.script(Calls("search_memory", query="vendor"), Calls("read_history", channel="all"))
    world.model.answer = lambda _: "See " + re.search(r"\[m\d+\]", world.model.tool_results[1])[0]
    tables = ("messages", "conversations", "memories", "people", "channels", "uses", "active_chips")
    before = [await world.rows(f"SELECT * FROM {table}") for table in tables]
    spent = await world.rows("SELECT SUM(requests) FROM spending WHERE payer = 'all'")

    answer = await owner.post(
        f"{space}/question", data={"question": "Which vendor did we go with?"}
    )
    for seen in (text_of(world.model.prompts[-1]), *world.model.tool_results, answer.text):
        assert ("go with lighthouse" in seen, secrets_in(seen)) == (True, [])
    assert "Ask finance." in text_of(world.model.prompts[-1])
    assert re.search(r"(?s)>\[1\]</a>.*>1</span>.*Ana.*#general.*https://chat.example", answer.text)
    assert [await world.rows(f"SELECT * FROM {table}") for table in tables] == before
    assert "Which vendor" not in await world.stored_text()
    assert await world.rows("SELECT SUM(requests) - 1 FROM spending WHERE payer = 'all'") == spent


async def test_a_question_that_cannot_be_answered_says_why(world):
    async def refusal(question):
        async with client_of(world) as owner:
            await log_in(owner)
            url = f"{await space_url(world)}/question"
            return events_of(await owner.post(url, data={"question": question})).get("refused", "")

    assert await refusal("x " * 1000) == ""
    assert "2,000 characters" in await refusal("x" * 2001)
    assert "Type a question" in await refusal(" ")
    world.model.script(ModelUnavailableError("The model is down."))
    assert await refusal("Hello?") == "The model is down."
    await world.restart(limits={"space_daily_dollars": 0})
    assert "spending cap" in await refusal("Hello?")


async def test_the_figures_and_the_chart_count_each_public_message_once(world, owner):
    await store_past(world, GENERAL, 0, 1, 1, 200)
    await store_past(world, channel("eng"), 1)
    await store_past(world, STAFF, 1, 900)
    await store_past(world, replace(OPENED, visibility=Visibility.PRIVATE), 1, 900)
    await world.change_channel(OPENED)
    await world.say(BEN, "We are open", OPENED)
    await store_past(world, channel("far", space=SpaceKey(Platform.SLACK, "other")), 1)
    page = await owner.get(await space_url(world))
    assert figures_in(page) == ["7", "3", "22 Aug 2025"]
    bars = dict(re.findall(r"<title>Week of (.*?): ([1-9]\d*) message", page.text))
    assert bars == {"18 Aug 2025": "1", "9 Mar 2026": "6"}


@given(st.dates(date(1970, 1, 1), date(2100, 1, 1)), st.integers(0, 700) | st.integers(0, 9000))
@settings(max_examples=200, derandomize=True, deadline=None)
def test_the_bars_fit_the_chart_and_cover_the_messages(first, days):
    last = first + timedelta(days)
    step, edges = steps_between(first, last)
    assert all(start < end for start, end in pairwise(edges))
    assert len(edges) - 1 <= MOST_BARS
    assert edges[-2] <= last < edges[-1]
    assert edges[0] <= first or (step, len(edges) - 1) == (Step.MONTH, MOST_BARS)


async def test_learning_reads_only_the_chosen_public_channels_and_can_be_stopped(world, owner):
    url, eng = f"{await space_url(world)}/learning", channel("eng")
    assert "not connected" in (await owner.get(f"{url}/plan")).text
    with world.bot.history_sources.registered(source := Source(world, GENERAL, eng, STAFF)):
        assert "at least one" in events_of(await owner.post(url))["refused"]
        cost = await owner.post(f"{url}/cost", data={"keys": "eng", "summarise": "on"})
        assert "Summaries" in cost.text
        await owner.post(url, data={"keys": "general"})
        await owner.delete(url)
        await world.bot.worker.drain()
        assert source.announced == []

        source.error = UnreadableError("I may not read it.")
        await owner.post(url, data={"keys": "eng staffroom", "days": 0})
        await world.bot.worker.drain()
    assert source.announced == ["eng"]
    assert "#eng: I may not read it." in (await owner.get(await space_url(world))).text


async def test_a_project_lists_its_decisions_page_by_page_with_their_history(world, owner):
    world.model.decides("use rye", topic="Flour", outcome="Use rye")
    world.model.decides("to spelt", topic="Flour", outcome="Use spelt", replaces="Use rye")
    for number in range(PAGE_SIZE):
        world.model.decides(f"oven {number}.", topic=f"Oven {number}", outcome=f"Buy oven {number}")
    ovens = [f"Let's buy oven {number}." for number in range(PAGE_SIZE)]
    for lines in (
        ["For flour we use rye"],
        ["We move flour to spelt"],
        *(ovens[at::5] for at in range(5)),
    ):
        for line in lines:
            await world.say(OWNER, line, KITCHEN)
        await world.idle()
    url = f"{await space_url(world, KITCHEN)}/decisions"
    first, rest = await owner.get(url), await owner.get(f"{url}?skip={PAGE_SIZE}")
    assert (len(removals_in(first)), f"skip={PAGE_SIZE}" in first.text) == (PAGE_SIZE, True)
    assert re.search(r"(?s)Use spelt</p>.*Replaced.*>Use rye</s>", rest.text)
    project = (await urls_of(world))[1]
    assert "Buy oven 19" in (await owner.get(f"{project}/memory")).text
    files = ZipFile(BytesIO((await owner.get(f"{project}/memory.zip")).content))
    (name,) = [name for name in files.namelist() if name.endswith("decisions.md")]
    assert re.search(r"## Flour\n\n- Use spelt.*\n- Earlier: Use rye", files.read(name).decode())
    await owner.delete(*removals_in(rest))
    assert "Use rye</p>" in (await owner.get(f"{url}?words=flour")).text


async def test_a_project_lists_and_cancels_its_own_reminders(world, owner):
    await world.run(OWNER, "/wellkept remind Feed the <b>starter</b> at=3d every=day", KITCHEN)
    page = await owner.get(f"{await space_url(world, KITCHEN)}/schedules")
    assert "Feed the &lt;b&gt;starter" in page.text
    await owner.delete(*removals_in(page))
    assert await world.rows("SELECT id FROM schedules") == []


async def test_a_file_is_kept_in_a_public_channel_or_a_project_and_a_bad_one_is_named(world, owner):
    files = [
        ("files", ("leave.txt", b"Parental leave is nineteen weeks.")),
        ("files", ("e.pdf", b"")),
    ]
    for place, speaker in ((GENERAL, ANA), (KITCHEN, OWNER)):
        url = f"{await space_url(world, place)}/documents"
        kept = await owner.post(url, data={"channel": await channel_id(world, place)}, files=files)
        assert re.search(r"(?s)Kept <strong>leave.txt.*e.pdf was not kept", kept.text)
        assert "nineteen" in await world.seen_by_model(
            speaker, "How long is parental leave?", place
        )
        await owner.delete(*removals_in(await owner.get(url)))
        assert "nineteen" not in await world.stored_text()
    private = {"channel": await channel_id(world, STAFF)}
    await owner.post(f"{await space_url(world)}/documents", data=private, files=files)
    assert await world.rows("SELECT id FROM documents") == []


async def test_tools_are_switched_in_public_channels_and_projects_only(world):
    async with with_tools(world, STAFF), client_of(world) as owner:
        await log_in(owner)
        await turn_on(world, GENERAL, "kit.post")
        url, project = [f"{await space_url(world, place)}/tools" for place in (GENERAL, KITCHEN)]
        page = (await owner.get(url)).text
        assert ("Turn kit.post off in #general" in page, secrets_in(page)) == (True, [])
        for place in (GENERAL, STAFF):
            await owner.post(
                url, data={"name": "kit.post", "channel": await channel_id(world, place)}
            )
        assert "`kit.post` is **off**" in await world.command(ADMIN, "/wellkept tools")
        assert "`kit.post` is **on**" in await world.command(ADMIN, "/wellkept tools", STAFF)
        await owner.post(project, data={"name": "kit.post", "on": True})
        assert "`kit.post` is **on**" in await world.command(OWNER, "/wellkept tools", KITCHEN)


async def test_a_token_reaches_its_own_space_and_is_shown_once(world, owner):
    for place, name, read_only in ((GENERAL, "laptop", True), (KITCHEN, "editor", False)):
        url = f"{await space_url(world, place)}/tokens"
        secret = re.search(r"wk_\w+", (await owner.post(url, data={"name": name})).text)[0]
        grant = await world.core.tokens.any_grant_of(secret, "other")
        assert (SpaceKey(grant.platform, grant.space), grant.read_only) == (place.space, read_only)
        page = (await owner.get(url)).text
        assert (re.findall(r'"Revoke (\w+)"', page), secret in page) == ([name], False)


async def test_the_space_of_discords_dms_has_no_pages(world, owner):
    await world.say(ANA, "Hello", dm(ANA))
    space = await space_url(world, dm(ANA))
    for path in (*PUBLIC_THINGS, "/tools", "/tokens"):
        assert "refused" in events_of(await owner.get(space + path)), path
