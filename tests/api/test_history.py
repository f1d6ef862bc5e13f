import asyncio
from datetime import UTC, datetime, timedelta
from itertools import accumulate, pairwise
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.llm.model import ModelUnavailableError
from tests.fakes.model import text_of

MESSAGES = "/v1/channels/hive/messages"
MAY = datetime(2023, 5, 8, 13, 56, tzinfo=UTC)


def said(number, text="hello", minutes=0, author="Ana"):
    time = (MAY + timedelta(minutes=minutes)).isoformat()
    return {"id": f"m{number}", "author": author, "text": text, "time": time}


async def sizes(world):
    return [size for (size,) in await world.rows("SELECT size FROM conversations ORDER BY id")]


async def test_history_is_searchable_when_the_call_returns(api, world):
    filler = [said(number, f"small talk {number}", author="Ben") for number in range(2, 1001)]
    await api.add("hive", said(1, "I keep bees on the roof"), *filler, archive=False)

    results = await api.recall("hive", "Where does Ana keep her bees?", limit=3)

    assert len(results) == 3
    assert results[0].pop("score") > results[1]["score"]
    assert results[0] == {
        "kind": "message",
        "id": "m1",
        "author": "Ana",
        "text": "I keep bees on the roof",
        "time": "2023-05-08T13:56:00Z",
    }
    assert await world.idle() == []
    assert world.model.background_prompts == []


async def test_messages_of_one_time_keep_their_order_across_pages(api, world):
    ids = [f"D{number % 7}:{300 - number}" for number in range(300)]
    await api.add("hive", *(said(0) | {"id": one} for one in ids), archive=False)

    listed, query = [], {"limit": 120}
    while query.get("after", "") is not None:
        page = await api.ok("GET", MESSAGES, params=query)
        listed += [message["id"] for message in page["items"]]
        query["after"] = page["next"]

    assert listed == ids
    assert await sizes(world) == [300]


async def test_a_retry_adds_nothing(api):
    assert await api.add("hive", said(1), said(1)) == {"added": 1, "skipped": 1}
    assert await api.add("hive", said(1), said(2)) == {"added": 1, "skipped": 1}
    assert len(await api.items(MESSAGES)) == 2


@pytest.mark.parametrize("batch", [1, 2, 5])
async def test_conversations_are_cut_by_the_messages_own_times(api, world, batch):
    async def archive_in_order(_):
        """Jobs run side by side, and summaries are listed in the order in which they are stored."""
        if "line 3" in text_of(world.model.background_prompts[-1]):
            while not await world.rows("SELECT id FROM memories WHERE kind = 'summary'"):
                await asyncio.sleep(0.01)

    world.model.before_fill = archive_in_order
    history = [
        said(at, f"line {at}", minutes) for at, minutes in enumerate([0, 20, 40, 2000, 2001])
    ]
    for start in range(0, len(history), batch):
        await api.add("hive", *history[start : start + batch])
        await world.bot.worker.drain()

    summaries = await api.items("/v1/channels/hive/summaries")

    assert [(one["time"][:10], one["text"]) for one in summaries] == [
        ("2023-05-08", "They said: line 0 / line 1 / line 2"),
        ("2023-05-09", "They said: line 3 / line 4"),
    ]


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from([0, 1, 29, 30, 600]), min_size=1, max_size=12), st.integers(1, 5))
async def test_a_conversation_ends_at_each_idle_gap_and_at_no_other(api, world, gaps, batch):
    channel = uuid4().hex
    history = [said(at, minutes=minutes) for at, minutes in enumerate(accumulate(gaps))]
    for start in range(0, len(history), batch):
        await api.add(channel, *history[start : start + batch], archive=False)

    stored = await world.rows("SELECT conversation_id FROM messages ORDER BY id")

    cuts = [one != other for one, other in pairwise(stored[-len(gaps) :])]
    assert cuts == [gap >= 30 for gap in gaps[1:]]


async def test_history_to_be_archived_is_cut_at_the_size_cap(api, world):
    await api.add("hive", *map(said, range(450)))
    assert await sizes(world) == [200, 200, 50]


async def test_old_history_leaves_the_conversation_under_way_alone(api):
    await api.add("hive", "Good morning")
    await api.add("hive", said(1, "Long ago"), archive=False)

    prompt = await api.context("hive", "Still there?")

    assert prompt["messages"][0]["content"].startswith("Good morning\n\nStill there?")


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"time": "8 May"}, "time"),
        ({"time": "2023"}, "time"),
        ({"time": "0001-01-01T00:00:00+14:00"}, "time"),
        ({"id": ""}, "id"),
        ({"id": "a\x00b"}, "id"),
        ({"id": "m1", "text": "not the first m1"}, "id"),
        ({"author": None}, "author"),
        ({"text": None}, "text"),
        ({"text": "x" * 200_001}, "text"),
        ({"txet": "hello"}, "txet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_one_bad_message_is_named_and_nothing_is_stored(api, change, field):
    body = {"messages": [said(1), said(2) | change]}
    assert await api.refused("POST", MESSAGES, body) == (422, f"messages.1.{field}")
    assert await api.items(MESSAGES) == []


async def test_a_batch_has_a_limit(api):
    body = {"messages": [*map(said, range(1001))]}
    assert await api.refused("POST", MESSAGES, body) == (422, "messages")


@pytest.mark.parametrize("content", [b'{"messages": [', b"\xff\xfe\xfd", b"[" * 9999, b"[]", b""])
async def test_a_malformed_body_is_named(api, content):
    headers = {"Content-Type": "application/json"}
    status, field = await api.refused("POST", MESSAGES, content=content, headers=headers)
    assert status in (400, 422)
    assert field == "body"


async def test_untidy_messages_are_kept_tidy(api):
    text = "key sk-ant-" + "A1" * 20 + "\\u0000 \\ud83d"
    message = f'{{"id": 7, "author": "Ana", "text": "{text}", "time": "2023-05-08 15:56+02:00"}}'
    headers = {"Content-Type": "application/json"}
    await api.ok("POST", MESSAGES, content=f'{{"messages": [{message}]}}', headers=headers)

    (stored,) = await api.items(MESSAGES)

    assert (stored["id"], stored["text"]) == ("7", "key [secret removed]")
    assert stored["time"] == "2023-05-08T13:56:00Z"


async def test_a_channel_is_private_until_it_is_made_public(api):
    await api.add("hive", "I keep bees")
    await api.ok("PATCH", "/v1/channels/hive", {"visibility": "public"})
    await api.add("hive", "Bees need water")

    results = await api.recall("garden", "bees")

    assert [(one["text"], one["channel"]) for one in results] == [("Bees need water", "hive")]
    assert [one["name"] for one in await api.items("/v1/channels")] == ["hive"]


async def test_a_deleted_message_takes_its_reply_and_does_not_come_back(api, world):
    exchange = [said(1, "My word is quillfish") | {"id": "a/1"}, said(2) | {"role": "assistant"}]
    await api.add("hive", *exchange, archive=False)

    assert (await api.ok("DELETE", f"{MESSAGES}/a/1"))["messages"] == 2
    assert await api.add("hive", *exchange) == {"added": 0, "skipped": 2}
    assert "quillfish" not in await world.stored_text()


async def test_archiving_now_gives_facts_from_people_alone(api, world, working):
    world.model.learns("I keep bees", "hobby", "bees")
    world.model.learns("I own a ferret", "pet", "ferret")
    await api.add("hive", "I keep bees", {"role": "assistant", "text": "I own a ferret"})

    assert await api.ok("POST", "/v1/channels/hive/archive") == {"archived": 1, "pending": 0}

    facts = await api.items("/v1/channels/hive/facts", person="Ana")
    assert [(one["key"], one["value"]) for one in facts] == [("hobby", "bees")]
    assert await api.ok("POST", "/v1/channels/hive/archive") == {"archived": 0, "pending": 0}


async def test_archiving_that_fails_says_so_and_can_be_asked_for_again(api, world, working):
    def down(shape):
        raise ModelUnavailableError("The model is down.")

    await api.add("hive", "I keep bees")
    world.model.before_fill = down
    assert await api.refused("POST", "/v1/channels/hive/archive") == (502, None)

    world.model.before_fill = lambda shape: None
    assert (await api.ok("POST", "/v1/channels/hive/archive"))["archived"] == 1
