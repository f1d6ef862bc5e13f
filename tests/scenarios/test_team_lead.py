"""A team lead's week in Slack, through the real adapter."""

from datetime import UTC, datetime

import pytest

from tests.fakes.slack import ANA, BEN, CLEO, GENERAL, RANDOM
from tests.slack import conftest

bot, slack = conftest.bot, conftest.slack

TUESDAY = datetime(2047, 3, 12, 9, tzinfo=UTC)
"""In the future, because the stand-in's time stamps can be put forward but not back."""


async def go_to(bot, day):
    """Put both clocks forward to that day of March, and let what was said be archived."""
    bot.world.clock.now = TUESDAY.replace(day=day)
    bot.slack._last_micros = int(bot.world.clock.now.timestamp()) * 10**6
    assert await bot.world.bot.worker.drain() == []


@pytest.fixture(autouse=True)
async def thread(bot, slack):
    """She keeps a decision from inside a thread."""
    await go_to(bot, 12)
    bot.model.labels("billing", "Billing migration date", billing=10, migration=9, invoicing=6)
    opening = await bot.hears(BEN, GENERAL, "When can this go out?")
    await bot.hears(CLEO, GENERAL, "Not before the audit is done.", opening)
    decision = await bot.hears(ANA, GENERAL, "We ship the billing migration on 14 April.", opening)
    form = await slack.shortcut(ANA, decision)
    assert "Billing migration date" in (await slack.submit(form, **{"for": "everyone"})).words
    return opening


async def test_a_colleague_asks_in_other_words(bot):
    assert "14 April" in await bot.asked(CLEO, RANDOM, "when does the new invoicing go live?")
    assert "14 April" in await bot.asked(BEN, RANDOM, "when are we shipping?")
    assert "14 April" not in await bot.asked(BEN, RANDOM, "what is a good lunch spot?")


async def test_the_moved_date_has_the_last_word(bot, thread):
    await go_to(bot, 13)
    await bot.asked(ANA, GENERAL, "Change of plan: it slips to 5 May.", thread)
    for day in (14, 15, 16, 17):
        await go_to(bot, day)
        seen = await bot.asked(CLEO, RANDOM, "when does the new invoicing go live?")
        assert seen.index("14 April") < seen.index(
            'Wed 2047-03-13 "Ana" role="admin": "Change of plan'
        )


async def test_a_date_moved_in_a_private_channel_stays_there(bot, slack):
    leads = slack.add_channel("CLEADS", ANA, BEN, kind="group")
    await bot.asked(ANA, leads, "Between us, billing slips to 5 May.")
    await go_to(bot, 13)
    assert "5 May" in await bot.asked(BEN, leads, "when does the new invoicing go live?")
    assert "5 May" not in await bot.asked(ANA, RANDOM, "when does the new invoicing go live?")


async def test_after_a_redeploy_she_asks_what_happened_on_tuesday(bot, slack):
    leads = slack.add_channel("CLEADS", ANA, BEN, kind="group")
    await bot.asked(ANA, leads, "We are closing the Oslo office.")
    await bot.asked(BEN, GENERAL, "The staging database fell over, and I restored it.")
    await go_to(bot, 13)
    await bot.asked(BEN, GENERAL, "The coffee machine is mended.")
    await go_to(bot, 14)
    await bot.start(recall={"wait_seconds": 10})
    in_public = await bot.asked(ANA, RANDOM, "what happened on Tuesday?")
    assert "staging database" in in_public
    assert "Oslo" not in in_public
    assert "Oslo" in await bot.asked(ANA, leads, "what happened on Tuesday?")


async def test_she_has_somebody_who_left_erased(bot, slack):
    await bot.learns(BEN, GENERAL, "I live in Tromsø", "home", "Tromsø")
    await slack.submit(await slack.shortcut(ANA, slack.add_message(BEN, GENERAL, "Try Zopfli")))
    await bot.world.core.forgetting.erase_identity(f"slack:{BEN}")
    left = await bot.world.stored_text()
    assert "Tromsø" not in left
    assert "Zopfli" not in left
    assert "14 April" in await bot.asked(CLEO, RANDOM, "when is the billing migration?")
