"""Reading a channel's past, page by page."""

import asyncio
from dataclasses import replace
from datetime import timedelta

import pytest

from adapters.slack.history_source import BACKGROUND_CALLS_A_MINUTE, SlackHistorySource
from bot.clock import system_clock
from bot.events import DeliveryError, Period, UnreadableError
from tests.fakes.slack import ANA, BEN, CLEO, GENERAL


@pytest.fixture
def source(workspace):
    return SlackHistorySource(workspace, system_clock)


@pytest.fixture
async def general(source, workspace):
    return await source.place(workspace.me.space, GENERAL)


def days_ago(start, end=-1):
    return Period(system_clock() - timedelta(days=start), system_clock() - timedelta(days=end))


async def read(source, place, period):
    pages = [await source.page(place, period)]
    while pages[-1].cursor:
        pages.append(await source.page(place, period, pages[-1].cursor))
    texts = sorted(message.post.text for page in pages for message in page.messages)
    return texts, {thread for page in pages for thread in page.threads}


async def test_a_period_is_read_once_across_pages(slack, source, general):
    slack.page_size = 2
    for day in range(1, 10):
        slack.add_message(BEN, GENERAL, f"day {day}", days_ago=day)
    slack.add_message(BEN, GENERAL, "joined", days_ago=4, subtype="channel_join")
    texts, _ = await read(source, general, days_ago(7.5, 2.5))
    assert texts == [f"day {day}" for day in range(3, 8)]


async def test_a_thread_is_found_by_its_replies_and_read_once(slack, source, general):
    slack.page_size = 2
    lively, quiet = (slack.add_message(ANA, GENERAL, "old", days_ago=5) for _ in range(2))
    slack.add_message(BEN, GENERAL, "before", quiet, days_ago=4)
    for number in range(5):
        slack.add_message(BEN, GENERAL, f"reply {number}", lively, days_ago=1)
    slack.add_message(BEN, GENERAL, "to all", lively, subtype="thread_broadcast")
    assert await read(source, general, days_ago(2)) == ([], {lively.ts})
    texts, _ = await read(source, replace(general, thread=lively.ts), days_ago(2))
    assert texts == [*(f"reply {number}" for number in range(5)), "to all"]


async def test_who_can_read_a_channel(slack, source, general):
    staff = await source.place(general.space, slack.add_channel("GSTAFF", ANA, kind="group"))
    guest = slack.add_user("UGUEST", "Gus", is_restricted=True)
    asked = [(ANA, staff), (CLEO, staff), (CLEO, general), (guest, general)]
    assert [await source.readable_by(*pair) for pair in asked] == [True, False, True, False]


async def test_an_outage_is_told_from_a_refusal(slack, source, general):
    slack.add_message(slack.add_user("UNEW", "Nia"), GENERAL, "hello")
    slack.fail("users.info", "outage")
    with pytest.raises(DeliveryError) as raised:
        await source.page(general, days_ago(1))
    assert not isinstance(raised.value, UnreadableError)
    assert (await source.page(general, days_ago(1))).messages[0].post.author.name == "Nia"
    slack.fail("conversations.history", "not_in_channel")
    with pytest.raises(UnreadableError, match="/invite"):
        await source.page(general, days_ago(1))


async def test_background_reading_leaves_half_of_the_rate(slack, source, general):
    for _ in range(BACKGROUND_CALLS_A_MINUTE):
        await source.page(general, days_ago(1), background=True)
    waiting = asyncio.create_task(source.page(general, days_ago(1), background=True))
    for _ in range(25):
        await source.page(general, days_ago(1))
    assert (len(slack.calls_to("conversations.history")), waiting.done()) == (50, False)
    waiting.cancel()
