import pytest

from bot.clock import system_clock
from tests.fakes.model import Calls
from tests.fakes.slack import ANA, BEN, GENERAL, RANDOM
from tests.schedules.steps import later


@pytest.fixture(autouse=True)
def now(world):
    world.clock.now = system_clock()


async def test_a_reminder_notifies_only_its_owner_in_its_thread_and_can_be_snoozed(bot, slack):
    bot.model.script(Calls("set_reminder", text=f"tell <!channel> and <@{ANA}>", at="1h"), "Done.")
    await bot.asked(BEN, GENERAL, f"remind me to tell &lt;!channel&gt; and &lt;@{ANA}&gt;")
    asked = slack.messages[0]
    await later(bot.world, hours=1)
    reminder = slack.said()[-1]
    assert (reminder.thread, asked.link in reminder.words) == (asked.ts, True)
    assert set(slack.pings) == {f"<@{BEN}"}
    slack.pings.clear()
    assert "no reminder" in (await slack.press(reminder, "Snooze 1 hour", ANA)).words
    assert "I'll remind you" in (await slack.press(reminder, "Snooze 1 hour", BEN)).words


async def test_remind_me_works_by_shortcut_and_by_link(bot, slack):
    message = slack.add_message(ANA, RANDOM, "The lease ends in May")
    form = await slack.shortcut(BEN, message, "remind_me")
    assert "At what time?" in str(await slack.submit(form, at="friday"))
    assert "this message" in (await slack.submit(form, at="friday 9:00")).words
    line = f"/wellkept remind <{message.link}> at=tomorrow 9:00"
    assert "this message" in (await slack.command(BEN, slack.dm(BEN), line)).words
    await slack.delete(message)
    await bot.quiet()
    assert await bot.world.rows("SELECT id FROM schedules") == []


@pytest.mark.parametrize("keeps_metadata", [True, False])
async def test_a_lost_answer_is_found_in_the_history(bot, slack, keeps_metadata):
    await slack.command(BEN, slack.dm(BEN), "/wellkept remind stretch at=1s")
    slack.unanswered.append("chat.postMessage")
    await later(bot.world, seconds=1)
    if not keeps_metadata:
        slack.said()[0].extra = {"blocks": slack.said()[0].blocks}
    slack.fail("conversations.history", "outage")
    await later(bot.world, minutes=1)
    await later(bot.world, minutes=1)
    assert [message.words for message in slack.said()] == ["*Reminder:* stretch"]
    assert await bot.world.rows("SELECT state FROM schedules") == [("sent",)]


async def test_a_channel_without_the_bot_is_refused_or_stops_it(bot, slack):
    outside = slack.add_channel("COUTSIDE", BEN, bot=False)
    assert "/invite" in (await slack.command(BEN, outside, "/wellkept remind tea at=1h")).words
    await slack.command(BEN, GENERAL, "/wellkept remind tea at=1h")
    slack.channels[GENERAL].members.remove("UWELLKEPT")
    await later(bot.world, hours=1)
    assert "Stopped" in (await slack.command(BEN, RANDOM, "/wellkept schedules")).words


async def test_a_digest_asks_slack_who_can_read_each_channel(bot, slack):
    await slack.command(ANA, GENERAL, "/wellkept digest every=hour channel=all")
    await bot.asked(BEN, RANDOM, "We chose quillfish")
    await bot.asked(BEN, GENERAL, "Lunch is at noon")
    slack.channels[RANDOM].kind = "group"
    bot.model.answer = lambda prompt: f"<!here> {prompt.lines[-1].text}"
    await later(bot.world, hours=1)
    digest = slack.said()[-1]
    assert ("Lunch" in digest.words, "quillfish" in digest.words) == (True, False)
    assert "Cancelled" in (await slack.press(digest, "Stop this digest", ANA)).words


async def test_a_late_reminder_is_no_answer_to_a_missed_message(bot, slack):
    await bot.asked(BEN, slack.dm(BEN), "hello")
    await slack.command(BEN, slack.dm(BEN), "/wellkept remind stretch at=1s")
    slack.add_message(BEN, slack.dm(BEN), "Are you there?")
    await later(bot.world, seconds=1)
    bot.model.script("I am back.")
    await bot.start()
    await bot.quiet()
    bot.world.clock.now = system_clock()
    await later(bot.world, seconds=5)
    assert slack.said()[-1].words == "I am back."
