"""Through the API, forgetting takes what was asked for and nothing else."""

import pytest

from tests.fakes.model import text_of

ONLY_THE_FACT = {
    "messages": 0,
    "facts": 1,
    "summaries": 0,
    "notes": 0,
    "cut": {"messages": 0, "notes": 0},
    "set_aside": [],
}


def reply(text, **more):
    return {"role": "assistant", "text": text, **more}


def ana(message_id, text):
    return {"id": message_id, "author": "Ana", "text": text}


async def state(api, channel, key, value):
    body = {"person": "Ana", "key": key, "value": value}
    return (await api.ok("POST", f"/v1/channels/{channel}/facts", body))["id"]


async def forget(api, memory):
    return await api.ok("DELETE", f"/v1/memories/{memory}")


async def listed(api, channel):
    messages = await api.items(f"/v1/channels/{channel}/messages")
    return [(message["text"], message["set_aside"]) for message in messages]


async def usable(api, channel, question):
    found = [await api.recall(channel, question), await api.context(channel, question)]
    return str(found)


async def test_a_word_that_only_looks_like_the_value_is_untouched(api):
    await api.add("home", "the meter read 40211", reply("OK."), "please read the lease")
    before = await listed(api, "home")
    assert await forget(api, await state(api, "home", "hometown", "Reading")) == ONLY_THE_FACT
    assert await listed(api, "home") == before
    assert "40211" in await usable(api, "home", "the meter?")


async def test_a_message_with_the_value_is_listed_but_unused_until_it_is_released(server, api):
    recipe = [ana("a/1", "a Thai green curry recipe?"), reply("Add coconut milk.", id="r")]
    await api.add("food", *recipe)
    removed = await forget(api, await state(api, "home", "colour", "green"))
    assert removed == ONLY_THE_FACT | {"set_aside": [{"channel": "food", "id": "a/1"}]}
    assert await listed(api, "food") == [(message["text"], True) for message in recipe]
    assert "Thai" not in await usable(api, "food", "curry recipe with milk")
    assert "coconut" not in await usable(api, "food", "curry recipe with milk")
    (held,) = await api.items("/v1/set-aside")
    assert (held["channel"], held["id"], held["text"]) == ("food", "a/1", recipe[0]["text"])

    release, stranger = "/v1/channels/food/set-aside/a/1/release", await server.tenant("other")
    assert await stranger.items("/v1/set-aside") == []
    assert await stranger.refused("POST", release) == (404, None)
    assert await api.refused("POST", "/v1/channels/food/set-aside/r/release") == (404, None)
    await api.ok("POST", release)
    assert "coconut" in await usable(api, "food", "curry recipe with milk")
    assert await api.items("/v1/set-aside") == []
    assert await api.refused("DELETE", "/v1/channels/food/set-aside/a/1") == (404, None)
    assert await listed(api, "food") == [(message["text"], False) for message in recipe]


async def test_forgetting_one_topic_of_a_conversation_keeps_the_others(api, world, working):
    world.model.learns("allergic", "allergies", "sesame")
    await api.add("home", "I am allergic to sesame", "my lease ends in June", "a row with Jake")
    await api.ok("POST", "/v1/channels/home/archive")
    (row,) = [
        hit
        for hit in await api.recall("home", "Jake")
        if hit["kind"] == "message" and "Jake" in hit["text"]
    ]
    await api.ok("DELETE", f"/v1/channels/home/messages/{row['id']}")
    await api.ok("POST", "/v1/channels/home/archive")
    assert "Jake" not in await world.stored_text()
    assert "sesame" in str(await api.items("/v1/channels/home/facts", person="Ana"))
    assert "lease" in str(await api.items("/v1/channels/home/summaries"))


async def test_a_short_value_is_cut_and_set_aside_and_can_then_be_deleted(api, world):
    fact = await state(api, "home", "condition", "HIV")
    await api.add("home", "any advice?", reply("Rest. With HIV, see a doctor.", used=[fact]))
    await api.add("home", ana("q", "as you know I have HIV, is this vaccine safe?"), reply("Yes."))
    removed = await forget(api, fact)
    assert (removed["messages"], removed["cut"]["messages"], len(removed["set_aside"])) == (0, 1, 1)
    assert "HIV" not in await usable(api, "home", "is the vaccine safe?")
    await api.ok("POST", "/v1/channels/home/chat", {"author": "Ana", "text": "the vaccine?"})
    assert "HIV" not in text_of(world.model.prompts[-1])
    assert (await api.ok("DELETE", "/v1/channels/home/set-aside/q"))["messages"] == 2
    assert "HIV" not in await world.stored_text()
    assert (await listed(api, "home"))[:2] == [("any advice?", False), ("Rest. [forgotten]", False)]


async def test_a_frequent_value_is_set_aside_in_all_of_a_persons_messages(api):
    errands = [f"errand {number} in Tartu" for number in range(21)]
    await api.add("home", *errands, {"author": "Ben", "text": "the Tartu office opens at nine"})
    assert len((await forget(api, await state(api, "home", "town", "Tartu")))["set_aside"]) == 21
    first = await api.ok("GET", "/v1/set-aside", params={"limit": 20})
    rest = await api.items("/v1/set-aside", after=first["next"])
    assert [message["text"] for message in first["items"] + rest] == errands
    seen = await usable(api, "home", "Tartu")
    assert ("errand" in seen, "office" in seen) == (False, True)


async def test_deleting_a_message_spares_answers_that_merely_share_a_word(api):
    await api.add("help", ana("slip", "oops wrong server"), reply("No problem."))
    await api.add(
        "help", *[{"author": "Ben", "text": "server tip?"}, reply("Restart the server.")] * 3
    )
    note = {"person": "Ben", "text": "Restart the server.", "for_everyone": True}
    assert (await api.ok("POST", "/v1/channels/help/notes", note))["author"] == "Ben"
    before = await listed(api, "help")
    removed = await api.ok("DELETE", "/v1/channels/help/messages/slip")
    assert removed == ONLY_THE_FACT | {"messages": 2, "facts": 0}
    assert await listed(api, "help") == before[2:]
    (kept,) = await api.items("/v1/channels/help/notes")
    assert (kept["text"], kept["author"]) == ("Restart the server.", "Ben")


@pytest.mark.parametrize(
    ("text", "answer", "notices"),
    [
        ("Forget the pasta, I'm vegan now. What else can I cook?", "Done in 20 minutes.", []),
        ("Remove the typos from what I wrote", "Here it is.", []),
        ("Could you erase my phone number?", "I have erased it.", ["Nothing was forgotten."]),
    ],
)
async def test_chat_stores_and_answers_and_corrects_a_false_claim(
    api, world, text, answer, notices
):
    world.model.script(answer)
    result = await api.ok("POST", "/v1/channels/home/chat", {"author": "Ana", "text": text})
    assert (result["text"], result["notices"]) == (answer, notices)
    assert await listed(api, "home") == [(text, False), (answer, False)]


async def test_the_chatmemory_routes_leave_out_what_is_set_aside(api):
    said = [{"role": "user", "content": text} for text in ("I live in Tartu", "I keep bees")]
    await api.ok("POST", "/histories/Ana", {"messages": said})
    await api.ok("POST", "/archives/Ana", {})

    async def served():
        return str([await api.ok("GET", f"/{kind}/Ana") for kind in ("histories", "archives")])

    (held,) = (await forget(api, await state(api, "home", "town", "Tartu")))["set_aside"]
    assert "Tartu" not in await served()
    assert "bees" in await served()
    await api.ok("POST", f"/v1/channels/{held['channel']}/set-aside/{held['id']}/release")
    assert "They said: I live in Tartu" in await served()
