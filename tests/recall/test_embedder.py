from types import SimpleNamespace

import pytest
from aiohttp import web

from bot.recall.embedder import EmbedderError
from tests.recall.past import CHATTER

TOPICS = [("dog", "犬"), ("printer",), ("train",), ("lunch",)]


@pytest.fixture
async def endpoint(past):
    """An embedder that knows one word of Japanese."""
    state = SimpleNamespace(seen=[], failure=None, meanwhile=None)

    async def embeddings(request):
        if request.headers.get("Authorization") != "Bearer key":
            return web.Response(status=401)
        if state.failure:
            return state.failure()
        body = await request.json()
        if any(not text or "refused" in text for text in body["input"]):
            return web.Response(status=400)
        state.seen += [(body["model"], text) for text in body["input"]]
        if state.meanwhile:
            await state.meanwhile()
        data = [
            {
                "index": at,
                "embedding": [0.3, *(any(w in text for w in topic) * 1 for topic in TOPICS)],
            }
            for at, text in enumerate(body["input"])
        ]
        return web.json_response({"data": data[::-1]})

    app = web.Application()
    app.router.add_post("/v1/embeddings", embeddings)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    state.settings = {"url": url, "model": "one", "api_key": "key", "timeout_seconds": 30}
    await past.restart(embedder=state.settings)
    await past.said(*CHATTER * 3, "Ana: 犬を飼っています", *CHATTER * 3)
    yield state
    await runner.cleanup()


async def embed_all(past):
    while await past.recall.embed_more():
        pass


async def stored_models(past):
    async with past.database.read() as session:
        return [row[0] for row in await session.rows("SELECT model FROM message_vectors")]


async def test_words_serve_until_vectors_find_across_languages(past, endpoint):
    assert "printer" in await past.first("printer")
    assert "犬" not in await past.first("do I have a dog?")
    await embed_all(past)
    assert await past.first("do I have a dog?") == "犬を飼っています"


async def test_a_new_model_rebuilds_every_vector_once(past, endpoint):
    await embed_all(past)
    await past.restart(embedder=endpoint.settings | {"model": "two"})
    await embed_all(past)
    assert await stored_models(past) == ["two"] * 37
    assert len(endpoint.seen) == 2 * 37


async def test_a_vector_goes_with_its_message_even_one_in_flight(past, endpoint):
    (early,) = await past.said("Ana: an early secret")
    await embed_all(past)
    (late,) = await past.said("Ana: a late secret")
    endpoint.meanwhile = lambda: past.delete(early, late)
    await embed_all(past)
    assert len(await stored_models(past)) == 37


async def test_one_refused_text_does_not_hold_up_the_rest(past, endpoint):
    await past.said("Ana: this one is refused")
    await past.kept("犬の薬は棚の上")
    await embed_all(past)
    assert set(await past.found("dog", limit=2)) == {"犬を飼っています", "犬の薬は棚の上"}


@pytest.mark.parametrize(
    "failure",
    [
        lambda: web.Response(status=400),
        lambda: web.Response(status=500),
        lambda: web.Response(text="<html>"),
        lambda: web.json_response({"data": []}),
        lambda: web.json_response({"data": [{"embedding": None}]}),
    ],
)
async def test_a_broken_endpoint_is_reported_and_search_goes_on(past, endpoint, failure):
    endpoint.failure = failure
    with pytest.raises(EmbedderError, match=r"recall\.embedder"):
        await past.recall.embed_more()
    assert await stored_models(past) == []
    assert "printer" in await past.first("printer")
