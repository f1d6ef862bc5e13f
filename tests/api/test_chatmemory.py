import pytest

from tests.fakes.model import text_of

KEY = {"encryption-key": "open sesame"}
both_ways = pytest.mark.parametrize("headers", [{}, KEY], ids=["clear", "sealed"])


def user(content):
    return {"role": "user", "content": content}


async def say(api, *contents, **more):
    await api.ok("POST", "/histories/ana", {"messages": [*map(user, contents)]}, **more)


async def everything(api, **more):
    kinds = ("histories", "archives", "entities")
    return [(await api.ok("GET", f"/{kind}/ana", **more)).popitem()[1] for kind in kinds]


async def remember(api, world, **more):
    world.model.learns("quillfish", "word", "quillfish")
    await say(api, "My word is quillfish", **more)
    await api.ok("POST", "/archives/ana", {}, **more)
    await api.ok("POST", "/entities/ana", {}, **more)


async def test_an_unknown_user_has_nothing(api):
    assert await everything(api) == await everything(api, headers=KEY) == [[], [], {}]
    await api.ok("DELETE", "/all/ana")
    assert await api.items("/v1/people") == []


@both_ways
async def test_histories_come_back_as_they_were_sent_but_for_other_roles(api, headers):
    kept = [
        user("こんにちは"),
        {"role": "assistant", "content": None},
        user(""),
        user("こんにちは"),
    ]
    body = {"messages": [{"role": "system", "content": "Be kind"}, *kept]}
    await api.ok("POST", "/histories/ana", body, headers=headers)

    assert await api.ok("GET", "/histories/ana", headers=headers) == {"messages": kept}


@both_ways
async def test_days_are_archived_one_by_one_and_bounds_hold_both_ends(api, world, headers):
    for day in range(10, 17):
        await say(api, f"March {day}", headers=headers)
        world.clock.advance(days=1)
    assert await world.idle() == world.model.background_prompts == []

    await api.ok("POST", "/archives/ana", {"target_date": "2026-03-15", "days": 9}, headers=headers)

    latest = (await api.ok("GET", "/archives/ana", headers=headers))["archives"]
    assert [one["date"][-2:] for one in latest] == ["15", "14", "13", "12", "11"]
    span = {"params": {"since": "2026-03-10", "until": "2026-03-11"}, "headers": headers}
    assert (await everything(api, **span))[:2] == [
        [user("March 10"), user("March 11")],
        [
            {"date": "2026-03-11", "archive": "They said: March 11"},
            {"date": "2026-03-10", "archive": "They said: March 10"},
        ],
    ]


@both_ways
async def test_archiving_a_day_again_replaces_its_archive(api, headers):
    for text in ("One", "Two"):
        await say(api, text, headers=headers)
        await api.ok("POST", "/archives/ana", {}, headers=headers)

    _, archives, _ = await everything(api, headers=headers)
    assert archives == [{"date": "2026-03-10", "archive": "They said: One / Two"}]


@both_ways
async def test_entities_keep_any_json_and_are_replaced_whole(api, headers):
    entities = {
        "名前": "アナ",
        "age": 28,
        "Zip": "28",
        "a b": None,
        "": [1.5, {"x": [True]}],
        "e": "",
    }
    for given in ({"old": 1}, entities, {}):
        await api.ok("POST", "/entities/ana", {"entities": given}, headers=headers)
        assert await api.ok("GET", "/entities/ana", headers=headers) == {"entities": given}


@both_ways
async def test_extraction_merges_by_key(api, world, headers):
    world.model.learns("Ghent", "home_city", "Ghent")
    world.model.learns("French", "speaks", "French", "add")
    world.model.learns("running", "hobby", "running", "drop")
    known = {"Home City": "Porto", "speaks": "Dutch", "age": 28, "hobby": ["running", "chess"]}
    await api.ok("POST", "/entities/ana", {"entities": known}, headers=headers)
    await say(api, "I moved to Ghent", "I speak French", "No more running", headers=headers)

    for _ in range(2):
        await api.ok("POST", "/entities/ana", {}, headers=headers)

    assert (await api.ok("GET", "/entities/ana", headers=headers))["entities"] == {
        "Home City": "Ghent",
        "speaks": ["Dutch", "French"],
        "age": 28,
        "hobby": ["chess"],
    }


@both_ways
async def test_each_kind_is_deleted_by_itself(api, world, headers):
    for gone, kind in enumerate(("histories", "archives", "entities")):
        await remember(api, world, headers=headers)
        await api.ok("DELETE", f"/{kind}/ana")
        left = [bool(one) for one in await everything(api, headers=headers)]
        assert left == [at != gone for at in range(3)]

    await api.ok("DELETE", "/all/ana")
    assert await everything(api, headers=headers) == [[], [], {}]
    assert "quillfish" not in await world.stored_text()


async def test_it_is_the_same_store(api, world):
    await remember(api, world)

    found = await api.recall("chatmemory:ana", "quillfish")
    (fact,) = await api.items("/v1/channels/chatmemory:ana/facts", person="ana")
    await api.ok("DELETE", f"/v1/memories/{fact['id']}")

    assert {one["kind"] for one in found} == {"message", "summary"}
    assert await everything(api) == [[], [], {}]


async def test_what_comes_with_a_key_is_in_no_table_or_search_as_text(api, world):
    await remember(api, world, headers=KEY)
    await say(api, "In the clear")

    assert "quillfish" not in await world.stored_text()
    assert "sesame" not in await world.stored_text()
    assert [one["text"] for one in await api.recall("chatmemory:ana", "word")] == ["In the clear"]
    assert await everything(api) == [[user("In the clear")], [], {}]
    histories, _, entities = await everything(api, headers=KEY)
    assert histories == [user("My word is quillfish"), user("In the clear")]
    assert entities == {"word": "quillfish"}

    await api.ok("POST", "/archives/ana", {})
    assert "quillfish" not in text_of(world.model.background_prompts[-1])


async def test_a_wrong_key_is_refused_and_the_right_one_outlives_a_restart(server, world):
    await say(server.caller(), "Hello", headers=KEY)
    await server.restart()
    api, wrong = server.caller(), {"encryption-key": "other"}

    for method, body in (("GET", None), ("POST", {"messages": [user("Hi")]})):
        response = await api.request(method, "/histories/ana", json=body, headers=wrong)
        assert (response.status_code, response.json()) == (400, "Invalid encryption key")
    assert await everything(api, headers=KEY) == [[user("Hello")], [], {}]


async def test_erasing_the_person_takes_both_kinds(api, world):
    await remember(api, world)
    await remember(api, world, headers=KEY)

    await api.ok("DELETE", "/v1/people/ana")

    assert await everything(api, headers=KEY) == [[], [], {}]
    assert await world.rows("SELECT * FROM sealed_rows") == []


async def test_nothing_is_drawn_from_a_message_forgotten_meanwhile(api, world):
    await say(api, "My word is quillfish")
    (message,) = await api.items("/v1/channels/chatmemory:ana/messages")

    async def forget(shape):
        await api.ok("DELETE", f"/v1/channels/chatmemory:ana/messages/{message['id']}")

    world.model.before_fill = forget
    await api.ok("POST", "/archives/ana", {})

    assert "quillfish" not in await world.stored_text()


@pytest.mark.parametrize(
    ("method", "path", "content", "field"),
    [
        ("GET", "/histories/ana?since=yesterday", None, "since"),
        ("POST", "/archives/ana", '{"target_date": "2026-02-30"}', "target_date"),
        ("POST", "/archives/ana", '{"days": -1}', "days"),
        ("POST", "/entities/ana", '{"entities": {"a": NaN}}', "entities"),
        ("POST", "/histories/ana", '{"messages": [{"content": "Hi"}]}', "messages.0.role"),
    ],
)
async def test_bad_input_is_named(api, method, path, content, field):
    headers = {"Content-Type": "application/json"}
    assert await api.refused(method, path, content=content, headers=headers) == (422, field)
