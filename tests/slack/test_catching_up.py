import asyncio
import re

from bot.clock import system_clock
from tests.fakes.model import text_of
from tests.fakes.slack import ANA, BEN, GENERAL, RANDOM


async def test_a_slow_long_summary_is_private_linked_and_notifies_nobody(bot, slack):
    opening = slack.add_message(BEN, RANDOM, "Which queue?", days_ago=2)
    reply = slack.add_message(BEN, RANDOM, "quillfish it is", opening, days_ago=1)
    slack.add_message(BEN, slack.add_channel("CSECRET", BEN, kind="group"), "layoffs", days_ago=1)
    bot.world.clock.now = system_clock()
    acknowledged = asyncio.Event()

    async def answer(prompt):
        await acknowledged.wait()
        cited = re.search(r"\[m\d+\](?=.*quillfish)", prompt.lines[-1].text)[0]
        return f"- <!channel> <@{BEN}> @here: it is decided {cited}\n" * 200

    bot.model.answer = answer
    await slack.command(ANA, GENERAL, "/wellkept catchup channel=all", wait=False)
    acknowledged.set()
    await bot.quiet()
    [summary] = slack.whispered(ANA)
    assert reply.ts.replace(".", "") in summary.words
    assert "layoffs" not in text_of(bot.model.prompts[-1])
    assert (slack.said(), slack.pings) == ([], [])
    assert "quillfish" not in await bot.world.stored_text()
