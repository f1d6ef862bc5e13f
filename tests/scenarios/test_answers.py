"""A team's questions can be answered from the prompt and the tools, with links."""

import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from bot.events import Visibility
from bot.projects import local_speaker, project_place
from tests.fakes.model import Calls, text_of
from tests.fakes.world import ADMIN, ANA, BEN, CLEO, GENERAL, channel, dm

ENG, SALES, STAFF = channel("eng"), channel("sales"), channel("staff", Visibility.PRIVATE)
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")


async def listen(world, *places):
    for place in places:
        await world.run(ADMIN, "/wellkept channel listen", place)


async def tool_result(world, tool, place=GENERAL, **arguments):
    world.model.script(Calls(tool, **arguments), "Here.")
    await world.say(CLEO, "have a look", place)
    return world.model.tool_results[-1]


@pytest.fixture
async def week(world):
    """A week in two public channels and a private one. It is now Friday."""
    world.clock.now = datetime(2026, 3, 9, 9, tzinfo=UTC)
    await listen(world, ENG, SALES, STAFF)
    for number, day in enumerate(DAYS):
        world.clock.now = datetime(2026, 3, 9 + number, 9, tzinfo=UTC)
        await world.chatter(ANA, f"standup topic{number} went well", ENG)
        await world.chatter(BEN, f"the pipeline closed deal{number}", SALES)
        await world.chatter(BEN, f"the standup salary review is on {day}", STAFF)
    await world.idle()


async def test_a_cited_id_becomes_a_link_and_why_agrees(world):
    await listen(world, ENG)
    said = await world.chatter(BEN, "The code freeze starts on the 20th", ENG)
    await world.say(BEN, "the freeze is a secret", dm(BEN))
    await world.idle()
    world.model.script(["In #eng [m", "1]. Also [m2]."])
    asked = await world.say(ANA, "Where was the code freeze announced?")
    assert '[m1] #eng Tue 2026-03-10 "Ben": "The code freeze' in world.model.prompts[-1].context
    assert asked.reply == f"In #eng [[1]](<{said.post.link}>). Also."
    assert said.post.link in await world.command(ANA, "/memory why")
    assert "[[1]]" not in await world.seen_by_model(ANA, "thanks")


async def test_a_fact_shared_from_a_dm_is_cited_without_its_origin(world):
    world.model.learns("bees", "hobby", "bees")
    await world.say(ANA, "I keep bees", dm(ANA))
    await world.idle()
    await world.run(ANA, "/memory share hobby")
    world.model.script("Bees [f2].")
    assert (await world.say(ANA, "what is my hobby?")).reply == "Bees (2026-03-10)."


async def test_a_small_model_gets_its_sources_listed(world):
    await listen(world, ENG)
    said = await world.chatter(BEN, "The code freeze starts on Thursday", ENG)
    await world.idle()
    world.model.traits = replace(world.model.traits, small=True, tools=False)
    world.model.script("It starts on Thursday.", "Hello!")
    asked = await world.say(ANA, "When is the code freeze?")
    assert asked.reply.endswith(f"Sources: [[1]](<{said.post.link}>)")
    assert (await world.say(ANA, "hi")).reply == "Hello!"
    assert "It starts on Thursday." in [line.text for line in world.model.prompts[-1].lines]


async def test_catching_up_gives_every_day_of_the_named_channel_alone(world, week):
    seen = await world.seen_by_model(CLEO, "catch me up on #eng since Monday")
    assert re.findall(r"topic\d|deal\d|salary", seen) == [f"topic{day}" for day in range(5)]
    seen = await world.seen_by_model(ANA, "what did I miss on Tuesday?", channel("random"))
    assert re.findall(r"topic\d|deal\d|salary", seen) == ["topic1", "deal1"]
    assert "salary" not in await world.seen_by_model(CLEO, "catch me up on #staff since Monday")


async def test_a_busy_period_is_cut_evenly_and_says_so(world, week):
    for number in range(60):
        world.clock.now = datetime(2026, 3, 9, 10, number, tzinfo=UTC)
        await world.chatter(BEN, f"Monday chatter number {number} " + "and more " * 40, ENG)
    world.clock.now = datetime(2026, 3, 13, 15, tzinfo=UTC)
    seen = await world.seen_by_model(CLEO, "catch me up on #eng since Monday")
    assert all(f"topic{day}" in seen for day in range(1, 5))
    assert "of the 65 stored messages" in seen
    first = await tool_result(world, "read_history", channel="eng", since="2026-03-09")
    after = re.search(r"after=(m\d+)", first)[1]
    rest = await tool_result(world, "read_history", channel="eng", since="2026-03-09", after=after)
    assert len(re.findall(r"^\[m\d+\] #eng", first + rest, re.MULTILINE)) == 65
    assert "after=" not in rest


async def test_search_takes_a_channel_an_author_and_a_period(world, week):
    async def found(**limits):
        result = await tool_result(world, "search_memory", query="standup pipeline", **limits)
        return set(re.findall(r"topic\d|deal\d|salary", result))

    assert await found(channel="#eng", since="2026-03-12") == {"topic3", "topic4"}
    assert await found(author="ben", until="Tuesday") == {"deal0", "deal1"}
    hidden = await tool_result(world, "search_memory", query="salary", channel="staff")
    assert hidden == await tool_result(world, "search_memory", query="salary", channel="nowhere")
    assert "as a time" in await tool_result(world, "search_memory", query="a", since="whenever")
    assert "salary" in await tool_result(world, "search_memory", STAFF, query="salary")


async def test_reading_a_thread_a_link_and_what_surrounds_a_message(world):
    await listen(world, ENG, STAFF)
    opening = await world.chatter(ANA, "shall we move to SQS?", ENG)
    await world.chatter(CLEO, "lunch, anyone?", ENG)
    await world.chatter(BEN, "yes, next week", replace(ENG, thread=opening.post.id))
    private = await world.chatter(BEN, "salaries are up", STAFF)

    thread = await tool_result(world, "read_history", link=opening.post.link)
    assert re.findall(r"\[m\d\]", thread) == ["[m1]", "[m3]"]
    assert "lunch" in await tool_result(world, "read_history", around="m1")
    for arguments in ({"link": private.post.link}, {"around": "m4"}, {"channel": "all"}):
        assert "salaries" not in await tool_result(world, "read_history", **arguments)
    world.model.script(Calls("read_history", thread="m3"), "They agreed [m1].")
    assert opening.post.link in (await world.say(ANA, "and?")).reply


async def test_search_finds_a_chip_in_any_case_but_does_not_fire_it(world):
    await world.run(ADMIN, '/chips add Queen Ysolde "She rules the marsh."')
    assert "marsh" not in await world.seen_by_model(ANA, "who is ysolde?")
    assert "marsh" in await tool_result(world, "search_memory", query="who is ysolde?")
    guests = channel("guests", guests=True)
    assert "marsh" not in await tool_result(world, "search_memory", guests, query="ysolde")


@pytest.mark.parametrize(("replies", "cut"), [(55, False), (230, True)])
async def test_a_thread_comes_whole_or_with_its_opening_and_a_stated_cut(world, replies, cut):
    opening = world.post(ANA, "Proposal: drop the old billing page")
    thread = replace(GENERAL, thread=opening.id)
    for number in range(replies):
        world.post(BEN, f"remark {number}.", thread)
    seen = await world.seen_by_model(CLEO, "Summarise this thread", thread)
    assert "Proposal: drop" in seen
    assert f"remark {replies - 1}." in seen
    assert ("remark 0." not in seen, "This thread is cut" in seen) == (cut, cut)


async def test_a_reply_shows_what_it_replies_to(world):
    world.model.script("Use Postgres.", "Tea.")
    answered = await world.say(ANA, "which database?")
    await world.say(ANA, "which drink?")
    await world.say(ANA, "why?", replies_to=answered.reply_post.id)
    assert re.search(r"<replying_to.*\n.*Use Postgres", world.model.prompts[-1].context)
    claim = await world.chatter(BEN, "bats are blind")
    world.model.script("No [u1].")
    asked = await world.say(ANA, "is this true?", replies_to=claim.post.id)
    assert re.search(r"<replying_to.*\n.*bats are blind", world.model.prompts[-1].context)
    assert claim.post.link in asked.reply


@pytest.mark.parametrize(("who", "place"), [(ANA, dm(ANA)), (local_speaker(), project_place())])
async def test_a_chat_that_resumes_sees_its_last_exchange_unless_started_anew(world, who, place):
    world.model.script("Dear Sir, the boiler leaks.")
    await world.say(who, "draft a letter", place)
    await world.idle()
    assert "boiler leaks" in await world.seen_by_model(who, "make it warmer", place)
    await world.run(who, "/wellkept new", place)
    await world.idle()
    await world.say(who, "ok", place)
    assert "<earlier" not in world.model.prompts[-1].context


async def test_facts_are_dated_and_a_correction_is_marked(world):
    await world.run(ANA, "/memory set pregnancy 12 weeks")
    await world.run(ANA, "/memory set city Leeds")
    world.clock.advance(days=300)
    await world.run(ANA, "/memory set city York")
    seen = await world.seen_by_model(ANA, "hello")
    assert "pregnancy: 2026-03-10" in seen
    assert "city: 2027-01-04, corrected" in seen


async def test_what_ben_said_in_public_answers_a_question_about_ben(world):
    await world.run(BEN, "/memory set birthday 4 May")
    await world.run(BEN, "/memory set diagnosis gout", dm(BEN))
    await world.run(CLEO, "/memory set birthday 9 June")
    seen = await world.seen_by_model(ANA, "when is Ben's birthday?")
    assert ("4 May" in seen, "gout" in seen, "9 June" in seen) == (True, False, False)
    assert "4 May" not in await world.seen_by_model(
        ANA, "Ben's birthday?", channel("g", guests=True)
    )


async def test_yes_saves_what_was_just_proposed_to_that_person(world):
    save = Calls("remember_fact", key="diet", value="vegetarian")
    world.model.script("Shall I note that you are vegetarian?", save, "Hm.")
    await world.say(ANA, "I gave up meat")
    assert not (await world.say(BEN, "yes, save that")).said
    world.model.script("Shall I note that you are vegetarian?", save, "Saved.")
    await world.say(ANA, "I gave up meat", dm(ANA))
    (receipt,) = (await world.say(ANA, "yes, save that", dm(ANA))).said
    assert receipt.actions[0].label == "Undo"
    assert await world.rows("SELECT text FROM memories") == [("vegetarian",)]


async def test_the_prompt_says_where_the_bot_is_what_it_stores_and_who_it_is(world, week):
    await world.run(ADMIN, '/wellkept persona Marvin instructions="Be glum." use=on')
    await world.say(ANA, "hello")
    system = "\n".join(world.model.prompts[-1].system)
    assert system.startswith("You are Marvin,")
    assert "You are in #general. Here you store only messages addressed to you" in system
    assert "#eng since 2026-03-09, #sales since 2026-03-09." in system
    assert "staff" not in text_of(world.model.prompts[-1])


async def test_a_later_message_that_changes_a_hit_is_marked_as_current(world, week):
    await world.chatter(ANA, "the job queue moves to SQS", ENG)
    world.clock.advance(days=2)
    await world.chatter(BEN, "agreed, scrap the SQS migration", ENG)
    await world.idle()
    seen = await world.seen_by_model(CLEO, "What did we decide about the job queue?")
    assert '"the job queue moves to SQS"\n' in seen
    assert '"agreed, scrap the SQS migration" (said later' in seen
