"""What happens in Slack while the bot is down."""

import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest

from bot.clock import system_clock
from bot.events import Place, Platform, Post, SpaceKey, Speaker, Visibility
from bot.operations.history import HistoryPost, store_history
from tests.fakes.slack import ANA, BEN, CLEO, GENERAL, MENTION, RANDOM
from tests.fakes.slack_state import BOT_USER, TEAM
from tests.slack.history import command, learn, stored, work


@asynccontextmanager
async def down(bot, **settings):
    await bot.stop()
    with bot.slack.unheard():
        yield
    bot.world.clock.now = system_clock()
    await bot.start(**settings)
    await bot.quiet()
    await work(bot)


async def set_mode(bot, mode, days_ago, channel=GENERAL):
    await bot.quiet()
    bot.world.clock.now = system_clock() - timedelta(days=days_ago)
    await bot.slack.command(ANA, channel, f"/wellkept channel {mode}")


def replies(slack):
    return [(m.channel, m.thread) for m in slack.said() if m.text == "Noted."]


async def test_it_stores_what_it_would_have_and_nothing_else(bot, slack):
    await set_mode(bot, "listen", days_ago=20)
    await command(bot, "/memory pause", user=CLEO)
    async with down(bot):
        slack.add_message(BEN, GENERAL, "before it listened", days_ago=21)
        first = slack.add_message(BEN, GENERAL, "missed", days_ago=18)
        slack.add_message(ANA, GENERAL, "missed in a thread", first)
        slack.add_message(CLEO, GENERAL, "paused")
        slack.add_message(BEN, RANDOM, "chatter")
    assert await stored(bot) == ["missed", "missed in a thread"]
    assert bot.model.prompts == []


async def test_what_was_asked_in_the_last_day_is_answered_once(bot, slack):
    dm, quiet = slack.dm(BEN), slack.add_channel("CQUIET", ANA, BEN)
    await set_mode(bot, "off", days_ago=3, channel=quiet)
    async with down(bot, limits={"person_messages_per_minute": 1}):
        slack.add_message(BEN, dm, "too long ago", days_ago=2)
        asked = slack.add_message(ANA, RANDOM, f"{MENTION} anybody there?")
        slack.add_message(BEN, dm, "hello")
        slack.add_message(BEN, dm, "hello again")
        slack.add_message(BEN, quiet, f"{MENTION} while it is off")
    await set_mode(bot, "mentions", days_ago=0, channel=quiet)
    async with down(bot):
        pass
    assert sorted(replies(slack)) == [(RANDOM, asked.ts), (dm, "")]
    assert await stored(bot) == ["too long ago", "anybody there?", "hello", "hello again"]


@pytest.mark.parametrize("posted", [False, True])
async def test_a_crash_after_storing_leaves_one_answer(bot, slack, posted):
    await work(bot)
    answer, thinking = bot.model.answer, asyncio.Event()

    async def stuck(_):
        thinking.set()
        await asyncio.Event().wait()

    bot.model.answer = stuck
    bot.world.clock.now = system_clock()
    asked = await slack.write(BEN, GENERAL, f"{MENTION} hello")
    await thinking.wait()
    async with down(bot):
        bot.model.answer = answer
        if posted:
            slack.add_message(BOT_USER, GENERAL, "Noted.", asked)
    assert (replies(slack), await stored(bot)) == ([(GENERAL, asked.ts)], ["hello"])


async def crash_after_posting(bot, slack, text):
    """Ask in Ben's DM, and stop once the reply shows, before the model has finished."""
    bot.model.script(["You keep bees in Lisbon.", asyncio.Event()])
    # This clock gains on Slack's, and a reply is looked for only after the time that it was begun.
    bot.world.clock.now = system_clock() - timedelta(seconds=1)
    await slack.reply_to(await slack.write(BEN, slack.dm(BEN), text))


async def test_a_reply_posted_before_a_crash_is_recorded_once(bot, slack):
    await work(bot)
    await crash_after_posting(bot, slack, "what do I keep?")
    for _ in range(2):
        async with down(bot):
            pass
    sql = "SELECT text, answered_by IS NOT NULL FROM messages ORDER BY position, id"
    assert await bot.world.rows(sql) == [("what do I keep?", 1), ("You keep bees in Lisbon.", 0)]
    assert (replies(slack), await bot.world.rows("SELECT * FROM pending_replies")) == ([], [])


@pytest.mark.parametrize("forgotten", ["before it is recorded", "afterwards"])
async def test_a_recovered_reply_keeps_nothing_that_is_forgotten(bot, slack, forgotten):
    await work(bot)
    bot.world.clock.now = system_clock()
    source = await bot.hears(BEN, GENERAL, f"{MENTION} I keep bees in Lisbon")
    await crash_after_posting(bot, slack, "where do I keep bees?")
    if forgotten == "afterwards":
        async with down(bot):
            pass
        assert ("You keep bees in Lisbon.",) in await bot.world.rows("SELECT text FROM messages")
    await slack.delete(source)
    while ("I keep bees in Lisbon",) in await bot.world.rows("SELECT text FROM messages"):
        await asyncio.sleep(0.01)
    async with down(bot):
        pass
    question, reply = await bot.world.rows("SELECT text FROM messages ORDER BY id")
    assert question == ("where do I keep bees?",)
    assert "Lisbon" not in reply[0]


async def test_a_reply_to_somebody_else_is_not_an_answer(bot, slack):
    await work(bot)
    bot.world.clock.now = system_clock()
    first = slack.add_message(CLEO, GENERAL, "a topic")
    slack.add_message(BEN, GENERAL, f"{MENTION} missed", first)
    await bot.asked(ANA, GENERAL, "heard", first)
    async with down(bot):
        pass
    assert replies(slack) == [(GENERAL, first.ts)] * 2


async def test_edits_and_deletions_are_followed_recent_ones_first(bot, slack):
    first = slack.add_message(BEN, GENERAL, "stays", days_ago=30)
    old, old_typo = (slack.add_message(BEN, GENERAL, t, days_ago=20) for t in ("old", "old teh"))
    reply = slack.add_message(BEN, GENERAL, "reply", first, days_ago=3)
    new, new_typo = (slack.add_message(BEN, GENERAL, t, days_ago=2) for t in ("new", "new teh"))
    await learn(bot)
    async with down(bot):
        for message in (old, reply, new):
            await slack.delete(message)
        await slack.edit(old_typo, "old the")
        await slack.edit(new_typo, "new the")
    assert await stored(bot) == ["stays", "old", "old teh", "new the"]
    await work(bot, minutes=2)
    assert await stored(bot) == ["stays", "old the", "new the"]


async def test_a_deleted_question_takes_its_answer_and_leaves_the_rest(bot, slack):
    bot.world.clock.now = system_clock()
    deleted = await bot.hears(BEN, GENERAL, f"{MENTION} I keep bees")
    await bot.hears(BEN, GENERAL, f"{MENTION} I keep goats")
    async with down(bot):
        await slack.delete(deleted)
    texts = await bot.world.rows("SELECT text FROM messages ORDER BY id")
    assert (texts, len(replies(slack))) == ([("I keep goats",), ("Noted.",)], 2)


async def test_a_document_goes_with_a_message_that_was_never_stored(bot, slack, quick_parsing):
    slack.add_message(BEN, GENERAL, "shows that Slack still has this month", days_ago=30)
    posts = [
        slack.add_message(BEN, GENERAL, "", days_ago=days, files=[slack.add_file(name, b"Tides")])
        for name, days in (("old.txt", 20), ("stays.txt", 3), ("new.txt", 2))
    ]
    for post in posts:
        await slack.shortcut(ANA, post)
    async with down(bot):
        await slack.delete(posts[0])
        await slack.delete(posts[2])
    await work(bot, minutes=2)
    assert await bot.world.rows("SELECT folded_name FROM documents") == [("stays.txt",)]


@pytest.mark.parametrize("cause", ["retention", "removed", "outage", "no thread"])
async def test_a_message_that_cannot_be_seen_is_not_a_deleted_one(bot, slack, cause):
    first = slack.add_message(BEN, GENERAL, "first", days_ago=5)
    slack.add_message(BEN, GENERAL, "second", days_ago=4)
    edge = slack.add_message(BEN, GENERAL, "third", days_ago=3)
    slack.add_message(BEN, GENERAL, "reply", first, days_ago=2)
    await learn(bot)
    async with down(bot):
        match cause:
            case "retention":
                slack.retained_from = edge.ts
            case "removed":
                slack.channels[GENERAL].members.remove(BOT_USER)
            case "outage":
                slack.fail("conversations.replies", "outage", 9)
            case "no thread":
                slack.fail("conversations.replies", "thread_not_found")
    assert await stored(bot) == ["first", "second", "third", "reply"]


async def test_a_text_that_only_renders_differently_is_no_edit(bot, slack):
    file = slack.add_file("plan.txt")
    slack.add_message(BEN, GENERAL, f"ask <@{CLEO}>", days_ago=2, files=[file])
    early, live = (slack.add_message(BEN, GENERAL, "typo", days_ago=1) for _ in range(2))
    with slack.unheard():
        await slack.edit(early, f"thanks <@{CLEO}>")
    await learn(bot)
    await slack.edit(live, f"bye <@{CLEO}>")
    await bot.quiet()
    async with down(bot):
        slack.add_user(CLEO, "Patra")
    assert await stored(bot) == ["ask @Cleo\n[attached: plan.txt]", "thanks @Cleo", "bye @Cleo"]


@pytest.mark.parametrize("channel", ["CUNJOINED", "CUNKNOWN"])
async def test_an_imported_channel_that_it_cannot_read_is_kept(bot, slack, channel):
    slack.add_channel("CUNJOINED", BEN, bot=False)
    core, now = bot.world.core, system_clock()
    place = Place(SpaceKey(Platform.SLACK, TEAM), channel, Visibility.PUBLIC)
    scene = await core.directory.scene(place)
    post = Post(f"{now.timestamp():.6f}", Speaker(BEN, "Ben"), "imported", now)
    async with core.database.write() as session:
        await store_history(session, scene, [HistoryPost(post)], now)
    async with down(bot):
        pass
    assert await stored(bot) == ["imported"]
