"""One person's exports become chats in a project."""

import json
from pathlib import Path

import pytest

from bot.errors import InputError
from bot.projects import local_speaker, project_place
from tests.fakes.exports import TEAM, chatgpt_chat, claude_chat, sillytavern_chat, write
from tests.fakes.world import ANA

RELEASED = Path(__file__).parents[1] / "release" / "format_1" / "memory_export.json"
TRIP = [
    ("s", "root", "system", "Be brief"),
    ("q", "s", "user", "I live in Porto"),
    ("a1", "q", "assistant", "A retried answer"),
    ("a2", "q", "assistant", "Lovely.\ue200cite\ue202turn0\ue201"),
]


async def test_a_split_chatgpt_export_keeps_the_branch_that_was_shown(world, run_import, texts):
    world.model.learns("I live in Porto", "home_city", "Porto")
    secret = chatgpt_chat("3", "x", ("q", "root", "user", "A secret"), is_do_not_remember=True)
    files = {
        "export/conversations-000.json": [chatgpt_chat("1", "Trip", *TRIP), secret],
        "export/conversations-001.json": [chatgpt_chat("2", "trip", ("q", "root", "user", "Hi"))],
        "export/user.json": {"email": "ana@example.com"},
    }
    await run_import("chatgpt.zip", files)
    assert await texts() == ["I live in Porto", "Lovely.", "Hi"]
    assert await world.rows("SELECT name FROM channels ORDER BY id") == [("Trip",), ("trip (2)",)]
    projects = world.bot.operations.projects
    await projects.rename_chat(await projects.chat(1), "Portugal")
    assert "Added 0 messages" in await run_import("chatgpt.zip", files, summarise=True)
    assert await world.rows("SELECT text FROM memories WHERE kind = 'fact'") == [("Porto",)]


async def test_a_claude_team_export_gives_up_one_members_chats(run_import, texts, tmp_path):
    turns = [
        ("q", "0", "human", "Tea?"),
        ("a", "q", "assistant", "No"),
        ("b", "q", "assistant", "Yes"),
    ]
    chats = [claude_chat("1", "ana", *turns), claude_chat("2", "ben", ("q", "0", "human", "Mine"))]
    part = write(tmp_path / "part.zip", {"conversations.json": chats}).read_bytes()
    with pytest.raises(InputError, match="--account ana"):
        await run_import("claude", {"conversations-000.zip": part})
    await run_import("claude", {"conversations-000.zip": part}, account="ana")
    assert await texts() == ["Tea?", "Yes"]


@pytest.mark.parametrize(
    "date",
    ["April 26, 2024 6:06am", "2024-4-26 @06h 06m 00s 000ms", 1714104360000, "2024-04-26T04:06Z"],
)
async def test_a_sillytavern_chat_is_dated_and_is_no_source_of_facts(world, run_import, date):
    await world.restart(chat={"timezone": "Europe/Brussels"})
    world.model.learns("I live in Eldoria", "home_city", "Eldoria")
    for _ in range(2):
        await run_import("Mira.jsonl", sillytavern_chat(date), summarise=True)
    rows = await world.rows("SELECT author, sent_at FROM messages ORDER BY id")
    assert rows == [(author, 1714104360) for author in ("Mira", "Kit", "Kit")]
    assert await world.rows("SELECT kind FROM memories") == [("summary",)]


async def test_the_first_releases_memory_export_is_known_and_can_be_forgotten(world, run_import):
    user, chat = local_speaker(), project_place("me")
    assert "7 facts and 3 notes" in await run_import("me.json", RELEASED.read_bytes(), project="me")
    seen = await world.seen_by_model(user, "How wet should sourdough be?", chat)
    assert "Ghent" in seen
    assert "75% hydration" in seen
    await world.run(user, "/memory forget allergy", chat)
    assert "Added 0 messages to" in await run_import("me.json", RELEASED.read_bytes(), project="me")
    assert "walnuts" not in await world.stored_text()


async def test_todays_memory_export_is_read_unless_its_owner_was_erased(world, run_import, texts):
    await world.say(ANA, "I keep bees")
    exported = (await world.run(ANA, "/memory export")).file.data
    assert json.loads(exported)["messages"]
    assert "Added 2 messages" in await run_import("me.json", exported)
    await world.run(ANA, "/memory erase confirm")
    with pytest.raises(InputError, match="erased"):
        await run_import("me.json", exported, project="other")


async def test_a_personal_export_does_not_go_into_a_workspace(run_import):
    with pytest.raises(InputError, match="--project"):
        await run_import("Mira.jsonl", sillytavern_chat(), space=TEAM)
