"""`/wellkept learn`, through the real adapter."""

import asyncio
from datetime import timedelta

import pytest

from adapters.slack.workspace import time_of
from bot.store import channel_history
from tests.fakes.slack import ANA, BEN, CLEO, GENERAL, MENTION, RANDOM
from tests.fakes.slack_state import BOT_USER
from tests.slack.history import command, learn, stored, work


async def stored_since(bot):
    async with bot.world.database.read() as session:
        ((channel,),) = await session.rows("SELECT id FROM channels WHERE key = :key", key=GENERAL)
        return await channel_history.stored_since(session, channel)


def add_days(slack, count):
    for day in range(count, 0, -1):
        slack.add_message(BEN, GENERAL, f"day {day}", days_ago=day)
    return [f"day {day}" for day in range(count, 0, -1)]


async def test_a_channel_is_offered_announced_read_and_recalled(bot, slack):
    slack.page_size = 2
    slack.add_message(BEN, GENERAL, "too old", days_ago=91)
    first = slack.add_message(BEN, GENERAL, "who takes over billing?", days_ago=40)
    replies = ["billing moves to Quillfish", "agreed", "done"]
    for reply in replies:
        slack.add_message(CLEO, GENERAL, reply, first, days_ago=39)
    offer = await command(bot, "/wellkept learn")
    await work(bot)
    assert "the last 90 days" in offer.words
    assert (await stored(bot), slack.said(), await stored_since(bot)) == ([], [], None)
    await slack.press(offer, "Start")
    await work(bot)
    assert await bot.world.idle() == []
    assert await stored(bot) == [first.text, *replies]
    assert await stored_since(bot) == time_of(first.ts)
    assert await bot.world.rows("SELECT * FROM spending") == []
    assert "100%, 4 messages" in (await command(bot, "/wellkept learn")).words
    await bot.hears(BEN, GENERAL, "a new remark")
    await learn(bot, "days=all")
    assert await stored(bot) == ["too old", first.text, *replies, "a new remark"]
    assert ["past messages" in message.words for message in slack.said()] == [True]
    assert "Quillfish" in await bot.asked(ANA, RANDOM, "where does billing move to?")


async def test_what_is_never_learned(bot, slack):
    for user, text in [
        (BEN, "kept"),
        (BEN, f"{MENTION} /memory set pin 4321"),
        (CLEO, "paused"),
        (slack.add_user("UERASED", "Eve"), "erased"),
        (slack.add_user("UDENIED", "Dan"), "denied"),
        (BOT_USER, "an old reply"),
    ]:
        slack.add_message(user, GENERAL, text, days_ago=2)
    await bot.start(access={"users": {"deny": ["UDENIED"]}})
    await command(bot, "/memory pause", user=CLEO)
    await command(bot, "/memory erase confirm", user="UERASED")
    await learn(bot)
    assert await bot.world.rows("SELECT text FROM messages") == [("kept",)]


async def test_a_learned_message_can_be_forgotten_or_deleted_for_good(bot, slack):
    texts = ["my locker code is zebra", "deleted later", "stays"]
    _, deleted, _ = (slack.add_message(BEN, GENERAL, text, days_ago=2) for text in texts)
    await learn(bot)
    await command(bot, "/memory forget zebra all=on", user=BEN)
    await slack.delete(deleted)
    await bot.quiet()
    await learn(bot)
    assert await stored(bot) == ["stays"]


async def test_stopping_and_going_on(bot, slack):
    slack.page_size = 1
    days = add_days(slack, 8)
    await command(bot, "/wellkept learn confirm days=10")
    working = asyncio.create_task(work(bot))
    await slack.until(lambda: len(slack.calls_to("conversations.history")) >= 2)
    slack.delays["conversations.history"] = 0.5
    assert "stopped reading 1 channel" in (await command(bot, "/wellkept learn stop=on")).words
    await working
    slack.delays.clear()
    assert 0 < len(await stored(bot)) < len(days)
    assert "Stopped" in (await command(bot, "/wellkept learn")).words
    assert await stored_since(bot) > bot.world.clock.now - timedelta(days=1)
    await learn(bot, "days=10")
    assert await stored(bot) == days
    assert "100%, 8 messages" in (await command(bot, "/wellkept learn")).words


@pytest.mark.parametrize(("fault", "times"), [("ratelimited", 8), ("outage", 2)])
async def test_it_waits_out_trouble_and_a_restart(bot, slack, fault, times):
    days = add_days(slack, 3)
    await work(bot)
    await command(bot, "/wellkept learn confirm")
    slack.fail("conversations.history", fault, times)
    await work(bot)
    assert "try again" in (await command(bot, "/wellkept learn")).words
    await bot.start()
    await bot.quiet()
    await work(bot, minutes=1)
    await work(bot, minutes=1)
    assert (await stored(bot), len(slack.said())) == (days, 1)


@pytest.mark.parametrize("can_join", [True, False])
async def test_all_public_channels(bot, slack, can_join):
    if not can_join:
        slack.scopes.remove("channels:join")
        await bot.start()
    slack.add_channel("CUNJOINED", BEN, bot=False)
    slack.add_channel("GSTAFF", BEN, kind="group")
    slack.add_channel("CSHARED", BEN, shared=True)
    slack.add_channel("CNEWS", BEN, read_only=True)
    for channel in slack.channels:
        slack.add_message(BEN, channel, channel, days_ago=2)
    await command(bot, "/wellkept channel off", RANDOM)
    await learn(bot, "channels=public")
    expected = [GENERAL, "CUNJOINED"] if can_join else [GENERAL]
    assert await stored(bot) == expected == [message.channel for message in slack.said()]
    assert "can't write" in (await command(bot, "/wellkept learn")).words


async def test_a_private_past_stays_private_after_the_channel_opens(bot, slack):
    staff = slack.add_channel("GSTAFF", ANA, BEN, kind="group")
    slack.add_message(BEN, staff, "the merger is with Quillfish", days_ago=2)
    await command(bot, "/wellkept channel", staff)
    slack.channels[staff].kind = "channel"
    await slack.event({"type": "message", "subtype": "channel_convert_to_public", "channel": staff})
    await bot.quiet()
    await asyncio.sleep(0.1)  # The tests' clock runs a little ahead.
    slack.add_message(BEN, staff, "the merger party is at Harbourside")
    await learn(bot, channel=staff)
    prompt = await bot.asked(CLEO, GENERAL, "what about the merger party?")
    assert ("Quillfish" in prompt, "Harbourside" in prompt) == (False, True)


async def test_summaries_show_their_cost_and_draw_no_facts(bot, slack):
    prices = {bot.model.traits.name: {"input": 1000, "output": 1000}}
    await bot.start(models={"prices": prices})
    bot.model.learns("I keep bees", "hobby", "bees")
    for _ in range(4):
        slack.add_message(BEN, GENERAL, "I keep bees", days_ago=2)
    await learn(bot)
    offer = await command(bot, "/wellkept learn summarise=on")
    assert "about $0.38 for about 5 messages" in offer.words
    assert await bot.world.rows("SELECT kind FROM memories") == []
    await slack.press(offer, "Start")
    await work(bot)
    assert await bot.world.rows("SELECT kind FROM memories") == [("summary",)]


async def test_refusals_change_nothing(bot, slack):
    outside = slack.add_channel("GOUTSIDE", ANA, bot=False, kind="group")
    add_days(slack, 1)
    for user, channel, options, expected in [
        (BEN, GENERAL, "", "Only admins"),
        (ANA, GENERAL, "days=0", "from 1 to"),
        (ANA, GENERAL, "days=soon", "from 1 to"),
        (ANA, slack.dm(ANA), "", "channels=public"),
        (ANA, outside, "", "/invite"),
    ]:
        answer = await command(bot, f"/wellkept learn confirm {options}", channel, user)
        assert expected in answer.words
    await work(bot)
    assert (await stored(bot), slack.said()) == ([], [])


async def test_only_an_admins_first_notice_leads_to_learning(bot):
    notices = [await command(bot, "/memory show", user=user) for user in (ANA, BEN)]
    assert ["/wellkept learn" in notice.words for notice in notices] == [True, False]
