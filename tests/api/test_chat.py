import asyncio
import json

from bot.llm.model import ModelUnavailableError
from tests.fakes.model import text_of

CHAT = "/v1/channels/hive/chat"
MESSAGES = "/v1/channels/hive/messages"
PIRATE = {
    "instructions": "Talk like a pirate.",
    "examples": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Ahoy!"}],
}


def asking(text, **more):
    return {"author": "Ana", "text": text, **more}


def replying(text, **more):
    return {"role": "assistant", "text": text, **more}


async def events(api, body):
    response = await api.post(CHAT, json=body | {"stream": True})
    assert response.headers["content-type"].startswith("text/event-stream")
    blocks = (block.split("\n") for block in response.text.strip().split("\n\n"))
    return [(name[7:], json.loads(data[6:])) for name, data in blocks]


async def test_a_reply_is_in_the_named_persona_and_remembers(api, world):
    await api.ok("PUT", "/v1/personas/pirate", PIRATE)
    await api.ok("POST", "/v1/channels/hive/facts", {"person": "Ana", "key": "pet", "value": "owl"})
    world.model.script("Arr, an owl.")

    reply = await api.ok("POST", CHAT, asking("What is my pet?", id="q", persona="pirate"))

    assert reply == {"id": "reply-to-q", "text": "Arr, an owl.", "notices": []}
    seen = text_of(world.model.prompts[-1])
    assert all(part in seen for part in ("Talk like a pirate.", "Ahoy!", "owl"))
    assert [one["role"] for one in await api.items(MESSAGES)] == ["user", "assistant"]


async def test_an_unknown_persona_is_named(api):
    assert await api.refused("POST", CHAT, asking("Hi", persona="nobody")) == (422, "persona")


async def test_a_stream_gives_the_pieces_and_then_the_whole(api, world):
    world.model.script(["Hel", "lo\n\nthere"])

    *pieces, last = await events(api, asking("Hi", id="q"))

    assert "".join(data["text"] for name, data in pieces if name == "text") == "Hello\n\nthere"
    assert last == ("done", {"id": "reply-to-q", "text": "Hello\n\nthere", "notices": []})


async def test_a_stream_that_breaks_off_says_so(api, world):
    world.model.script(["Half", ModelUnavailableError("The model is down.")])
    name, reply = (await events(api, asking("Hi")))[-1]
    assert (name, reply["text"]) == ("done", "Half")
    assert "The model is down." in reply["notices"][0]


async def test_a_retry_is_not_paid_for_twice_even_while_the_first_runs(api, world):
    world.model.script("First.", "Second.")

    replies = await asyncio.gather(*(api.ok("POST", CHAT, asking("Hi", id="q")) for _ in range(2)))

    assert [reply["text"] for reply in replies] == ["First.", "First."]
    assert len(await api.items(MESSAGES)) == 2


async def test_a_retry_after_a_failure_is_answered(api, world):
    world.model.script(ModelUnavailableError("The model is down."), "Back.")

    assert await api.refused("POST", CHAT, asking("Hi", id="q", stream=True)) == (502, None)
    assert (await api.ok("POST", CHAT, asking("Hi", id="q")))["text"] == "Back."
    assert [one["text"] for one in await api.items(MESSAGES)] == ["Hi", "Back."]


async def test_an_id_that_is_another_messages_is_refused(api):
    await api.ok("POST", CHAT, asking("Hi", id="q"))
    assert await api.refused("POST", CHAT, asking("Hi", id="q", author="Ben")) == (422, "id")
    assert await api.refused("POST", CHAT, asking("Bye", id="q")) == (422, "id")


async def test_messages_sent_together_each_get_an_answer(api):
    replies = await asyncio.gather(*(api.ok("POST", CHAT, asking(text)) for text in "abc"))
    assert [reply["text"] for reply in replies] == ["Noted."] * 3


async def test_stopping_waits_for_a_reply_under_way(api, world):
    begun = asyncio.Event()

    async def slowly(prompt):
        begun.set()
        await asyncio.sleep(0.05)
        return "Goodbye."

    world.model.answer = slowly
    call = asyncio.create_task(api.ok("POST", CHAT, asking("Still there?")))
    await begun.wait()

    await world.bot.settle(30)

    assert await world.rows("SELECT text FROM messages WHERE person_id IS NULL") == [("Goodbye.",)]
    assert (await call)["text"] == "Goodbye."


async def test_a_spending_cap_says_when_to_come_back(server):
    await server.restart(limits={"space_daily_dollars": 0})

    response = await server.caller().post(CHAT, json=asking("Hi"))

    assert response.status_code == 429
    assert int(response.headers["retry-after"]) in range(43_000, 43_202)
    assert server.world.model.prompts == []


async def test_the_context_holds_every_kind_of_memory_and_stores_nothing(api, world, working):
    world.model.learns("I keep bees", "hobby", "bees")
    world.model.labels("sourdough", "Bread", sourdough=9)
    await api.ok("PUT", "/v1/personas/pirate", PIRATE)
    await api.ok(
        "PUT", "/v1/chips/Town", {"content": "It sank, {{user}}.", "keywords": ["Eldermoor"]}
    )
    await api.ok("POST", "/v1/channels/hive/notes", {"person": "Ana", "text": "Wet sourdough wins"})
    await api.add("hive", "I keep bees", replying("Nice."))
    await api.ok("POST", "/v1/channels/hive/archive")

    first = await api.context("hive", "Any sourdough in Eldermoor?", persona="pirate")

    assert first["system"].startswith("Talk like a pirate.")
    assert "bees" in first["system"]
    assert "It sank, Ana." in first["system"]
    assert "/memory" not in first["system"]
    assert first["messages"][:2] == PIRATE["examples"]
    assert "Wet sourdough wins" in first["messages"][2]["content"]
    assert "They said" not in str(first["messages"])
    assert len(await api.items(MESSAGES)) == 2

    await api.add("hive", "Tell me of Eldermoor", replying("Gladly."))
    second = await api.context("hive", "Go on")

    assert "It sank, " in second["system"]
    assert "They said: I keep bees" in second["messages"][0]["content"]
    assert [one["role"] for one in second["messages"]] == ["user", "assistant", "user"]


async def test_a_stranger_in_a_new_channel_leaves_no_trace(api):
    prompt = await api.context("new", "Hello")

    assert prompt["messages"][0]["content"].startswith("Hello")
    assert await api.items("/v1/channels") == await api.items("/v1/people") == []


async def test_the_callers_own_reply_is_forgotten_with_what_it_repeats(api, world):
    body = {"person": "Ana", "key": "locker", "value": "quillfish"}
    fact = await api.ok("POST", "/v1/channels/hive/facts", body)
    prompt = await api.context("hive", "What is it?")
    await api.add("hive", "What is it?", replying("It is quillfish.", used=prompt["used"]))

    await api.ok("DELETE", f"/v1/memories/{fact['id']}")

    assert "quillfish" not in await world.stored_text()
