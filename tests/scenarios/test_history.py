"""The one path by which history is stored."""

from dataclasses import replace
from datetime import timedelta

import pytest

from bot.audience import Reach
from bot.events import Post, Speaker, SpeakerKind, Visibility
from bot.operations.history import Archiving, HistoryPost, Origin, Skip, store_history
from bot.store import jobs, messages
from tests.fakes.world import ANA, BEN, BOT, GENERAL, channel


def past(world, post_id, author, text, *, minutes=10_000, thread="", **more):
    sent_at = world.clock() - timedelta(minutes=minutes)
    return HistoryPost(Post(post_id, author, text, sent_at, **more), thread)


async def store(world, *posts, place=GENERAL, **options):
    scene = await world.core.directory.scene(place)
    async with world.database.write() as session:
        return await store_history(session, scene, posts, world.clock(), **options)


async def test_threads_links_and_reply_targets_are_kept_and_nothing_is_stored_twice(world):
    posts = [
        past(world, "b", BEN, "Stripe", minutes=5000, thread="a", link="L", replies_to="a"),
        past(world, "a", ANA, "Who bills?", thread="a"),
        past(world, "c", Speaker("ci", "CI", SpeakerKind.WEBHOOK), "Build passed"),
        past(world, "d", ANA, " "),
    ]
    assert (await store(world, *posts)).skipped == {Skip.EMPTY: 1}
    assert (await store(world, *posts)).skipped == {Skip.EMPTY: 1, Skip.STORED: 3}
    assert await world.rows("""
        SELECT post_id, thread, position, link, replies_to FROM messages m
        JOIN conversations v ON v.id = m.conversation_id WHERE person_id IS NOT NULL ORDER BY 1
    """) == [("a", "a", 1, "", ""), ("b", "a", 2, "L", "a"), ("c", "", 1, "", "")]


async def test_a_deletion_on_the_platform_works_and_lasts(world):
    posts = past(world, "a", ANA, "sencha"), past(world, "b", BEN, "oolong")
    await store(world, *posts)
    await world.bot.platform_sync.posts_deleted(GENERAL.space, GENERAL.channel, ["a"])
    assert (await store(world, *posts)).skipped == {Skip.FORGOTTEN: 1, Skip.STORED: 1}
    assert await world.rows("SELECT text FROM messages") == [("oolong",)]


@pytest.mark.parametrize(
    ("command", "reason"), [("/memory pause", Skip.PAUSED), ("/memory erase confirm", Skip.ERASED)]
)
async def test_off_record_people_are_left_out_with_the_replies_to_them(world, command, reason):
    await world.run(ANA, command)
    names = await world.rows("SELECT name FROM people")
    world.clock.advance(days=1)
    stored = await store(
        world,
        past(world, "a", ANA, "sencha"),
        past(world, "b", BOT, "You like sencha."),
        past(world, "c", BEN, "oolong"),
        past(world, "d", BOT, "You like oolong."),
        past(world, "e", ANA, "matcha", minutes=60),
    )
    assert ([post.id for post in stored.added], stored.skipped) == (["c", "d"], {reason: 3})
    assert await world.rows("SELECT name FROM people ORDER BY id") == [*names, (BEN.name,)]


async def test_an_old_name_does_not_replace_the_current_one(world):
    await world.say(ANA, "Hello")
    await store(world, past(world, "a", replace(ANA, name="Annie"), "sencha"))
    assert await world.rows("SELECT name FROM people") == [(ANA.name,)]


@pytest.mark.parametrize(("origin", "count"), [(Origin.PAST, 2), (Origin.MISSED, 1)])
async def test_only_missed_posts_join_the_open_conversation(world, origin, count):
    await world.say(ANA, "Hello")
    post = past(world, "a", BEN, "oolong", minutes=0)
    await store(world, post, origin=origin, archiving=Archiving.FULL)
    assert await world.rows("SELECT COUNT(*) FROM conversations") == [(count,)]


async def test_batches_may_arrive_in_any_order(world):
    for minutes in (9001, 9000, 9002, 20_000):
        await store(world, past(world, str(minutes), ANA, "tea", minutes=minutes))
    visit = await world.core.directory.visit(await world.core.directory.scene(GENERAL), ANA)
    async with world.database.read() as session:
        latest = await messages.latest(session, visit.audience, "", 3)
    assert [message.post_id for message in latest] == ["9002", "9001", "9000"]


async def test_a_given_reach_can_only_narrow(world):
    await store(world, past(world, "a", ANA, "sencha"), reach=Reach.CONFINED)
    staff = channel("staff", Visibility.PRIVATE)
    await store(world, past(world, "b", ANA, "matcha"), place=staff, reach=Reach.PUBLIC)
    assert await world.rows("SELECT reach FROM messages ORDER BY id") == [
        ("confined",),
        ("private",),
    ]


async def test_no_job_is_queued_unless_asked_and_then_live_archiving_goes_first(world):
    await store(world, past(world, "a", ANA, "sencha", minutes=20_000))
    assert await world.rows("SELECT id FROM jobs") == []
    await store(world, past(world, "b", ANA, "matcha"), archiving=Archiving.SUMMARIES)
    world.clock.advance(minutes=1)
    await world.say(BEN, "Hello")
    await world.core.conversations.end(await world.core.directory.scene(GENERAL))
    async with world.database.write() as session:
        first = await jobs.claim(session, world.clock(), world.clock())
    assert await world.rows("SELECT id FROM conversations WHERE NOT from_history") == [
        (first.subject,)
    ]
