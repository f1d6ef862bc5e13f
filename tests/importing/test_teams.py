"""Slack and Discord exports: what is stored, and who hears it."""

from datetime import UTC, datetime

import pytest

from bot.errors import InputError
from bot.events import Place, Platform, SpaceKey, Speaker, Visibility
from bot.projects import local_speaker, project_place
from tests.fakes.exports import (
    SERVER_ID,
    TEAM,
    discord_file,
    discord_message,
    slack_files,
    slack_message,
    ts,
)

WORKSPACE = SpaceKey(Platform.SLACK, TEAM)
ANA, CY = Speaker("U1", "Ana"), Speaker("U3", "Cy")
QUESTION = "What did we choose for billing?"


def slack(key, visibility=Visibility.PUBLIC):
    return Place(WORKSPACE, key, visibility)


async def is_heard(world, place=None, speaker=CY):
    await world.bot.end_conversation(place or slack("C9"))
    return "Paddle" in await world.seen_by_model(speaker, QUESTION, place or slack("C9"))


@pytest.mark.parametrize("name", ["export.zip", "export"])
async def test_a_slack_export_gets_the_ids_text_and_links_of_live_messages(world, run_import, name):
    files = {f"Acme Slack export/{path}": content for path, content in slack_files().items()}
    report = await run_import(name, files)
    archives = "https://slack.com/archives"
    assert await world.rows("""
        SELECT c.key, post_id, thread, author, text, m.reach FROM messages m
        JOIN conversations v ON v.id = m.conversation_id JOIN channels c ON c.id = m.channel_id
        WHERE person_id IS NOT NULL ORDER BY sent_at
    """) == [
        ("C1", ts(1), ts(1), "Ben", "@Ana who takes payments? See #channel", "public"),
        ("C1", ts(2), "", "CI", "> Build 7 failed", "public"),
        ("C2", ts(3), "", "Ben", "Lunch\n[attached: menu.pdf]", "public"),
        ("G1", ts(4), "", "Ben", "The salary budget is frozen", "private"),
        ("C1", ts(90_000), ts(1), "Ana", "We chose Paddle for billing", "public"),
    ]
    assert f"{archives}/C1/p1700090000000100?thread_ts={ts(1)}" in await world.stored_text()
    assert "whisper" not in await world.stored_text()
    assert "Added 5 messages to 3 channels" in report
    assert "never imported: 2" in report
    again = await run_import(name, files)
    assert "Added 0 messages" in again
    assert "already stored: 5" in again
    assert not await world.idle()
    assert not await world.rows("SELECT 1 FROM memories")


async def test_a_project_hears_the_open_channels_and_takes_no_others(world, run_import):
    report = await run_import("export.zip", slack_files(), project="Our team")
    assert report.endswith("wellkept chat --project 'Our team'")
    assert await is_heard(world, project_place("our team"), local_speaker())
    assert "salary" not in await world.stored_text()


async def test_a_channel_is_heard_only_in_itself_until_the_platform_opens_it(world, run_import):
    await run_import("export.zip", slack_files())
    assert not await is_heard(world)
    await world.bot.platform_sync.channel_changed(slack("C1"))
    assert await is_heard(world)
    assert not await world.rows("SELECT 1 FROM channel_history WHERE past_reach IS NOT NULL")


async def test_the_host_can_open_a_channel_later_but_the_platform_wins(world, run_import):
    await run_import("export.zip", slack_files())
    await run_import("export.zip", slack_files(), public=["#Billing"])
    assert await is_heard(world)
    assert await is_heard(world, slack("C1", Visibility.PRIVATE))
    report = await run_import("export.zip", slack_files(), public=["all"])
    assert "itself: #billing and #staff." in report
    assert not await is_heard(world, slack("C8"), Speaker("U4", "Di"))
    await world.bot.platform_sync.channel_changed(slack("C1"))
    assert not await is_heard(world, slack("C7"), Speaker("U5", "Ed"))


async def test_what_the_file_calls_private_stays_private(world, run_import):
    await world.core.directory.scene(slack("G1"))
    await run_import("export.zip", slack_files(), public=["all"])
    assert "frozen" not in await world.seen_by_model(CY, "What is the salary budget?", slack("C9"))


async def test_the_past_of_a_channel_that_was_opened_stays_private(world, run_import):
    await world.say(CY, "Hello", slack("C1", Visibility.PRIVATE))
    await world.core.directory.scene(slack("C1"))
    await run_import("export.zip", slack_files())
    assert not await is_heard(world)


@pytest.mark.parametrize("options", [{}, {"project": "team"}])
async def test_erased_people_and_deleted_posts_do_not_come_back(world, run_import, texts, options):
    await world.run(ANA, "/memory erase confirm", slack("C2"))
    await world.bot.platform_sync.posts_deleted(WORKSPACE, "C2", [ts(3)])
    report = await run_import("export.zip", slack_files(), **options)
    assert (await texts())[:2] == ["@someone who takes payments? See #channel", "> Build 7 failed"]
    assert not [word for word in ("Ana", "Paddle", "Lunch") if word in await world.stored_text()]
    assert "erased their data: 1" in report


async def test_a_project_takes_no_channel_that_has_since_become_private(world, run_import, texts):
    await world.core.directory.scene(slack("C1", Visibility.PRIVATE))
    await run_import("export.zip", slack_files(), project="team")
    assert await texts() == ["Lunch\n[attached: menu.pdf]"]


async def test_a_long_export_is_whole_even_while_somebody_chats(world, run_import, texts):
    said = [slack_message(second, "U1", f"Line {second}") for second in range(10, 260)]
    await world.say(CY, "Hello", slack("C2"))
    await run_import("export.zip", slack_files() | {"café/2023-11-14.json": said})
    assert [text for text in await texts() if "Line" in text] == [line["text"] for line in said]
    assert await world.rows("SELECT size FROM conversations WHERE ending IS NULL") == [(2,)]


async def test_a_dry_run_counts_and_changes_nothing(world, run_import):
    before = await world.stored_text()
    report = await run_import("export.zip", slack_files(), dry_run=True, summarise=True)
    assert "Would add 5 messages to 3 channels" in report
    assert await world.stored_text() == before


async def test_summaries_can_be_asked_for_later_and_draw_no_facts(world, run_import):
    files = slack_files()
    files["café/2023-11-14.json"][0]["text"] = "I live in Porto"
    world.model.learns("I live in Porto", "home_city", "Porto")
    await run_import("export.zip", files)
    await run_import("export.zip", files, summarise=True)
    assert await world.rows("SELECT kind, COUNT(*) FROM memories GROUP BY 1") == [("summary", 4)]


async def test_summaries_wait_at_the_spending_cap(world, run_import):
    await world.restart(limits={"total_daily_dollars": 0})
    await run_import("export.zip", slack_files(), summarise=True)
    assert await world.rows("SELECT COUNT(*) FROM memories") == [(0,)]
    assert await world.rows("SELECT COUNT(*) FROM jobs") == [(4,)]


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"public": ["biling"]}, "no messages in biling"),
        ({"space": SERVER_ID}, "on Discord"),
        ({"space": TEAM, "project": "team"}, "not both"),
    ],
)
async def test_wrong_options_change_nothing(world, run_import, options, advice):
    with pytest.raises(InputError, match=advice):
        await run_import("export.zip", slack_files(), **options)
    assert not await world.rows("SELECT 1 FROM spaces")


async def test_an_export_that_names_no_workspace_needs_one(run_import):
    files = slack_files() | {"users.json": []}
    with pytest.raises(InputError, match="--space"):
        await run_import("export.zip", files)
    assert f"slack:{TEAM}" in await run_import("export.zip", files, space=TEAM)


async def test_discord_threads_replies_and_dms(world, run_import):
    reply = {"type": "Reply", "reference": {"messageId": "1", "channelId": "10"}}
    card = {"embeds": [{"title": "Deployed"}, {"title": "A preview", "url": "https://example.com"}]}
    general = [
        discord_message(1, "Hi <@2>", mentions=[{"id": "2", "name": "ben"}]),
        discord_message(2, "", **reply, **card),
        discord_message(3, "Pinned a message.", type="ChannelPinnedMessage"),
    ]
    parent = ("10", "general")
    await run_import(
        "discord.zip",
        {
            "a.json": discord_file("10", "general", general),
            "b.json": discord_file(
                "11", "t", [discord_message(4, "A")], "GuildPublicThread", parent
            ),
            "c.json": discord_file(
                "12", "p", [discord_message(5, "B")], "GuildPrivateThread", parent
            ),
            "dms.json": discord_file("13", "ben", [discord_message(6, "C")], "DirectTextChat"),
        },
        public=["all"],
    )
    link = f"https://discord.com/channels/{SERVER_ID}"
    assert await world.rows("""
        SELECT c.key, c.visibility, thread, text, replies_to, link FROM messages m
        JOIN conversations v ON v.id = m.conversation_id JOIN channels c ON c.id = m.channel_id
        ORDER BY post_id
    """) == [
        ("10", "public", "", "Hi @ben", "", f"{link}/10/1"),
        ("10", "public", "", "> Deployed", "1", f"{link}/10/2"),
        ("10", "public", "11", "A", "", f"{link}/11/4"),
        ("12", "private", "12", "B", "", f"{link}/12/5"),
    ]


async def test_a_project_takes_nothing_that_was_set_aside(world, run_import, texts):
    await run_import("export.zip", slack_files(), public=["all"])
    ben = Speaker("U2", "Ben")
    await world.run(ben, "/memory set meal Lunch", slack("C2"))
    assert "set aside" in await world.command(ben, "/memory forget meal", slack("C2"))
    await run_import("export.zip", slack_files(), project="team")
    stored = await texts()
    assert stored.count("Lunch\n[attached: menu.pdf]") == 1
    assert stored.count("> Build 7 failed") == 2


async def test_what_was_written_during_a_pause_is_not_imported_after_it(world, run_import, texts):
    said = [slack_message(second, "U1", f"Line {second}") for second in (10, 20, 30)]
    for second, command in [(15, "pause"), (25, "resume")]:
        world.clock.now = datetime.fromtimestamp(float(ts(second)), UTC)
        await world.run(ANA, f"/memory {command}", slack("C2"))
    await run_import("export.zip", slack_files() | {"café/2023-11-15.json": said})
    assert [text for text in await texts() if "Line" in text] == ["Line 10", "Line 30"]
