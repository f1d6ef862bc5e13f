import re
from dataclasses import replace

import pytest

FACTS = "/v1/channels/hive/facts"
NOTES = "/v1/channels/hive/notes"


def fact(key, value, **more):
    return {"person": "Ana", "key": key, "value": value, **more}


async def known(api, channel="hive"):
    facts = await api.items(f"/v1/channels/{channel}/facts", person="Ana")
    return [(one["key"], one["value"]) for one in facts]


async def test_a_fact_replaces_or_joins_and_is_never_stated_twice(api):
    await api.ok("POST", FACTS, fact("Home City", "Porto"))
    moved = await api.ok("POST", FACTS, fact("home_city", "Ghent"))
    for language in ("Dutch", "French", "Dutch"):
        await api.ok("POST", FACTS, fact("speaks", language, change="add"))

    assert await api.ok("POST", FACTS, fact("home_city", "Ghent")) == moved
    assert await known(api) == [("home_city", "Ghent"), ("speaks", "Dutch"), ("speaks", "French")]
    assert await known(api, "garden") == []


async def test_forgetting_a_fact_takes_its_message_and_its_summary(api, world):
    world.model.learns("quillfish", "locker_word", "quillfish")
    await api.add("hive", "My locker word is quillfish")
    await world.idle()
    (found,) = await api.items(FACTS, person="Ana")

    removed = await api.ok("DELETE", f"/v1/memories/{found['id']}")

    assert removed.items() >= {"messages": 1, "facts": 1, "summaries": 1, "notes": 0}.items()
    assert "quillfish" not in await world.stored_text()
    assert await api.refused("DELETE", f"/v1/memories/{found['id']}") == (404, None)


async def test_a_note_is_its_keepers_unless_it_is_for_everyone(api, world):
    world.model.labels("March", "Feeding", bees=9)
    own = await api.ok("POST", NOTES, {"person": "Ana", "text": "Feed bees in March"})
    shared = await api.ok("POST", NOTES, {"person": "Ana", "text": "Gate", "for_everyone": True})

    assert (own["title"], own["keywords"]) == ("Feeding", {"bees": 9})
    assert await api.ok("POST", NOTES, {"person": "Ana", "text": "Feed bees in March"}) == own
    assert await api.items(NOTES, person="Ana") == [own, shared]
    assert await api.items(NOTES, person="Ben") == await api.items(NOTES) == [shared]


async def test_chips_are_put_read_and_deleted_by_name(api):
    await api.ok("PUT", "/v1/chips/AC/DC", {"content": "A band.", "keywords": ["AC/DC"]})
    chip = await api.ok("PUT", "/v1/chips/AC/DC", {"content": "Loud.", "always_on": True})

    assert await api.items("/v1/chips") == [chip] == [await api.ok("GET", "/v1/chips/ac/dc")]
    assert await api.refused("GET", "/v1/chips/c1") == (404, None)
    await api.ok("DELETE", "/v1/chips/AC/DC")
    assert await api.items("/v1/chips") == []


async def test_a_chip_from_a_lorebook_keeps_what_the_api_cannot_set(api, world):
    await api.ok("PUT", "/v1/chips/Town", {"content": "Old.", "keywords": ["Town"]})
    ((space_id,),) = await world.rows("SELECT id FROM spaces")
    chip = await world.core.chips.find(space_id, "Town")
    imported = await world.core.chips.save(replace(chip, book="Atlas", entry="7", order=3))

    await api.ok("PUT", "/v1/chips/Town", {"content": "New.", "keywords": ["Town"]})

    assert await world.core.chips.find(space_id, "Town") == replace(imported, content="New.")


async def test_personas_are_put_paged_and_deleted(api):
    await api.ok("PUT", "/v1/personas/pirate", {"instructions": "Arr."})

    first = await api.ok("GET", "/v1/personas?limit=1")
    second = await api.ok("GET", f"/v1/personas?limit=1&after={first['next']}")

    assert [one["name"] for one in first["items"] + second["items"]] == ["default", "pirate"]
    assert second["next"] is None
    await api.ok("DELETE", "/v1/personas/pirate")
    assert await api.refused("GET", "/v1/personas/pirate") == (404, None)


@pytest.mark.parametrize(
    ("method", "path", "body", "field"),
    [
        ("POST", FACTS, fact("!!", "x"), "key"),
        ("POST", FACTS, fact("k", "  "), "value"),
        ("GET", FACTS, None, "person"),
        ("GET", "/v1/chips?after=x", None, "after"),
        ("GET", "/v1/channels/%00/notes", None, "channel"),
        ("DELETE", "/v1/memories/f99999999999999999999", None, "memory"),
        ("PUT", "/v1/chips/A", {"content": "x"}, "keywords"),
        ("PUT", "/v1/personas/a", {"examples": [{"role": "user", "content": "Hi"}]}, "examples"),
    ],
)
async def test_bad_input_is_named(api, method, path, body, field):
    assert await api.refused(method, path, body) == (422, field)


async def test_namesakes_are_two_people_and_one_can_be_exported_and_erased(api, world):
    await api.add(
        "hive",
        {"person": "org/1", "author": "Sam", "text": "I play the sackbut"},
        {"person": "org/2", "author": "Sam", "text": "I play drums"},
    )
    await world.idle()
    await api.ok("POST", "/v1/channels/hive/facts", fact("pet", "axolotl", person="org/1"))

    export = await api.ok("GET", "/v1/people/org/1/export")
    removed = await api.ok("DELETE", "/v1/people/org/1")

    assert export["name"] == "Sam"
    assert [one["text"] for one in export["messages"]] == ["I play the sackbut"]
    assert removed.items() >= {"messages": 1, "facts": 1, "summaries": 1, "notes": 0}.items()
    assert await api.items("/v1/people") == [{"id": "org/2", "name": "Sam"}]
    assert not re.search("sackbut|axolotl|org/1", await world.stored_text())


async def test_a_deleted_channel_is_gone_with_its_memory(api, world):
    await api.add("hive", "My word is quillfish")
    await api.recall("hive", "quillfish")

    assert (await api.ok("DELETE", "/v1/channels/hive"))["messages"] == 1
    assert await api.recall("hive", "quillfish") == []
    assert "quillfish" not in await world.stored_text()


@pytest.mark.parametrize("path", ["/v1/chips", "/v1/channels"])
async def test_a_list_is_walked_a_page_at_a_time(api, path):
    for name in "cab":
        await api.ok("PUT", f"/v1/chips/{name}", {"content": "Lore.", "always_on": True})
        await api.add(name, "Hello")
    first = await api.ok("GET", f"{path}?limit=2")
    last = await api.ok("GET", f"{path}?limit=2&after={first['next']}")
    assert [one["name"] for one in first["items"] + last["items"]] == ["c", "a", "b"]
    assert (len(first["items"]), last["next"]) == (2, None)


async def test_decisions_are_listed_with_their_history_and_can_be_deleted(api, world):
    world.model.decides("orchard", topic="Hives", outcome="Hives go in the orchard", owner="Ana")
    world.model.decides("roof", topic="Hives", outcome="Hives go on the roof", replaces="orchard")
    for text in "The hives go in the orchard", "The hives go on the roof":
        await api.add("kitchen", text)
        await world.idle()
    (topic,) = await api.items("/v1/channels/kitchen/decisions", words="hive")
    assert topic["current"]["outcome"] == "Hives go on the roof"
    assert [old["owner"] for old in topic["replaced"]] == ["Ana"]
    assert await api.items("/v1/channels/kitchen/decisions", words="lunch") == []
    assert (await api.ok("DELETE", f"/v1/memories/{topic['current']['id']}"))["decisions"] == 1
    (topic,) = await api.items("/v1/channels/kitchen/decisions")
    assert topic["current"]["outcome"] == "Hives go in the orchard"
