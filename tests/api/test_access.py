import re

import pytest

from adapters.api.app import ROUTERS
from tests.fakes.model import text_of
from tests.fakes.world import ANA, GENERAL, dm

pytestmark = pytest.mark.usefixtures("quick_parsing")

SECRET = "quillfish"
NAMES = {"channel": "hive", "message": "m1", "person": "Ana", "user_id": "Ana", "name": "lore"}
ASKING = {"author": "Ana", "text": "What is the lore of my locker word?"}
BODIES = {
    "add_messages": {"messages": [{"id": "m1", "author": "Ana", "text": "Hello"}]},
    "recall": {"query": "locker word", "person": "Ana"},
    "context": ASKING,
    "chat": ASKING,
    "add_fact": {"person": "Ana", "key": "locker", "value": "changed"},
    "add_note": {"person": "Ana", "text": "Another"},
    "add_document": {"name": "rules.txt", "text": "Changed"},
    "save_chip": {"content": "Changed", "keywords": ["lore"]},
    "save_persona": {"instructions": "Changed"},
    "change_channel": {"visibility": "public"},
    "add_histories": {"messages": [{"role": "user", "content": "Hello"}]},
    "archive_histories": {},
    "set_entities": {"entities": {}},
}
ROUTES = [route for router in ROUTERS for route in router.routes if route.path != "/healthz"]


async def walk(caller, memory="f1"):
    """Call every route with a request that is valid, reading first and deleting last."""
    names = NAMES | {"memory": memory}
    order = ["GET", "POST", "PUT", "PATCH", "DELETE"]
    responses = {}
    for route in sorted(ROUTES, key=lambda route: order.index(*route.methods)):
        path = re.sub(r"{(\w+).*?}", lambda found: names[found[1]], route.path)
        responses[route.name] = await caller.request(
            *route.methods, path, json=BODIES.get(route.name), params={"person": "Ana"}
        )
    return responses


async def fill(caller):
    """Put the secret in every kind of memory. Return a fact's id."""
    await caller.ok("PATCH", "/v1/channels/hive", {"visibility": "public"})
    await caller.add("hive", {"id": "m1", "author": "Ana", "text": f"My locker word is {SECRET}"})
    await caller.ok("POST", "/v1/channels/hive/archive")
    await caller.ok("POST", "/v1/channels/hive/notes", {"person": "Ana", "text": SECRET})
    document = {"name": f"{SECRET}.txt", "text": f"The locker word is {SECRET}"}
    await caller.ok("POST", "/v1/channels/hive/documents", document)
    await caller.ok("PUT", "/v1/chips/lore", {"content": SECRET, "always_on": True})
    await caller.ok("PUT", "/v1/personas/lore", {"instructions": SECRET})
    await caller.ok("POST", "/histories/Ana", {"messages": [{"role": "user", "content": SECRET}]})
    await caller.ok("POST", "/archives/Ana", {})
    await caller.ok("POST", "/entities/Ana", {"entities": {"word": SECRET}})
    body = {"person": "Ana", "key": "locker", "value": SECRET}
    return (await caller.ok("POST", "/v1/channels/hive/facts", body))["id"]


def telling(responses):
    return {name for name, response in responses.items() if SECRET in response.text}


async def test_the_walk_covers_the_whole_reference(api):
    paths = (await api.ok("GET", "/openapi.json"))["paths"]
    documented = {one["operationId"] for methods in paths.values() for one in methods.values()}
    assert documented == {"health", *(route.name for route in ROUTES)}


@pytest.mark.parametrize("token", [None, "wrong", "revoked"])
async def test_every_route_refuses_a_call_without_a_good_token(server, token):
    if token == "revoked":
        _, token = await server.tokens.create("shop", "old", read_only=False)
        await server.caller(token).ok("GET", "/v1/chips")
        await server.tokens.revoke("old")

    responses = await walk(server.caller(token))

    assert {response.status_code for response in responses.values()} == {401}


async def test_no_route_shows_or_changes_another_spaces_memory(server, world, working):
    ours, theirs = await server.tenant("ours"), await server.tenant("theirs")
    memory = await fill(ours)
    reader = await server.tenant("ours", read_only=True)
    before = await walk(reader, memory)
    asked = len(world.model.background_prompts)

    for stranger in (theirs, server.caller()):
        responses = await walk(stranger, memory)
        assert telling(responses) == set()
        assert responses["delete_memory"].status_code == 404
        assert {one.status_code for one in responses.values()} <= {200, 204, 403, 404}

    prompts = [*world.model.prompts, *world.model.background_prompts[asked:]]
    assert not any(SECRET in text_of(prompt) for prompt in prompts)
    after = await walk(reader, memory)
    assert len(telling(before)) == 15
    assert all(after[name].text == before[name].text for name in telling(before) - {"context"})


async def test_a_read_only_token_reads_and_changes_nothing(server, world, working):
    memory = await fill(await server.tenant("ours"))
    reader = await server.tenant("ours", read_only=True)
    before = await world.stored_text()

    responses = await walk(reader, memory)

    allowed = {name for name, response in responses.items() if response.status_code == 200}
    reading = {route.name for route in ROUTES if route.methods == {"GET"}} - {"metrics"}
    assert allowed == reading | {"recall", "context"}
    assert {responses[name].status_code for name in set(responses) - allowed} == {403}
    assert await world.stored_text() == before


async def test_no_token_reaches_a_members_memory(server, world):
    await world.say(ANA, f"My locker word is {SECRET}")
    await world.command(ANA, f"/memory set locker {SECRET}")
    code = re.search(r"/memory link [\w-]+", await world.command(ANA, "/memory link", dm(ANA)))[0]
    api = await server.tenant(GENERAL.space.key)

    for person in (ANA.key, "discord:1", "../discord:1", ANA.name):
        await api.ok("POST", "/v1/channels/general/chat", {"author": person, "text": code})
        assert SECRET not in str(await api.context("general", "My locker word?", person))
        assert SECRET not in str(await api.recall("general", SECRET, person=person))
        assert SECRET not in (await api.get(f"/v1/people/{person}/export")).text
        await api.delete(f"/v1/people/{person}")

    assert await api.refused("DELETE", "/v1/memories/f1") == (404, None)
    assert SECRET in await world.command(ANA, "/memory show")


async def test_the_token_is_checked_before_the_body(server):
    response = await server.caller(None).post("/v1/channels/hive/messages", content="{")
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


async def test_only_a_digest_of_a_token_is_stored(server, world):
    _, secret = await server.tokens.create("shop", read_only=False)
    assert secret[3:] not in await world.stored_text()


async def test_a_token_has_a_rate_and_the_owners_has_none(server):
    await server.restart(web={"requests_per_minute": 2})
    callers = await server.tenant("a"), await server.tenant("a"), server.caller()

    responses = [[await one.get("/v1/chips") for _ in range(3)] for one in callers]

    statuses = [[response.status_code for response in three] for three in responses]
    assert statuses == [[200, 200, 429], [200, 200, 429], [200, 200, 200]]
    assert 0 < int(responses[0][2].headers["retry-after"]) <= 61


async def test_health_and_the_reference_are_open_and_need_no_other_host(server):
    anyone = server.caller(None)

    assert (await anyone.ok("GET", "/healthz"))["ok"] is True
    links = re.findall(r"""(?:src=|href=|url: )["']([^"']+)""", (await anyone.get("/docs")).text)
    assert len(links) == 4
    for link in links:
        assert link.startswith("/")
        assert (await anyone.get(link)).status_code == 200


async def test_other_paths_go_to_the_pages(api):
    assert (await api.get("/projects")).text == "a page"
    assert await api.refused("GET", "/v1/nothing") == (404, None)
    assert await api.refused("GET", "/v1/channels/hive/recall") == (405, None)


async def test_an_unknown_host_name_is_refused_for_pages_too(server):
    await server.restart(web={"allowed_hosts": ["Bot.example", "*.home.example:8443"]})

    async def statuses(*hosts):
        caller = server.caller()
        return {(await caller.get("/", headers={"Host": host})).status_code for host in hosts}

    assert await statuses(
        "localhost:1", "[::1]:1", "10.0.0.7", "bot.example.", "a.home.example"
    ) == {200}
    assert await statuses("other.example", "localhost.other.example", "a@localhost", "") == {400}


async def test_a_body_past_the_limit_is_refused_with_or_without_a_length(server):
    await server.restart(web={"body_megabytes": 1})

    async def chunks():
        for _ in range(3):
            yield b" " * 2**19

    for content in (b" " * (2**20 + 1), chunks()):
        refusal = await server.caller().refused("POST", "/histories/ana", content=content)
        assert refusal == (413, "body")


async def test_the_chatmemory_routes_can_be_opened_to_this_machine_alone(server):
    await server.restart(web={"open_chatmemory": True})
    local, remote = server.caller(None), server.caller(None, client=("192.0.2.1", 1))

    assert await local.ok("GET", "/entities/ana") == {"entities": {}}
    assert await local.refused("GET", "/v1/chips") == (401, None)
    assert await remote.refused("GET", "/entities/ana") == (401, None)
    for header in ("Origin", "X-Forwarded-For"):
        assert await local.refused("GET", "/entities/ana", headers={header: "x"}) == (401, None)
    with pytest.raises(ValueError, match=r"only on 127\.0\.0\.1"):
        await server.restart(web={"open_chatmemory": True, "host": "0.0.0.0"})
