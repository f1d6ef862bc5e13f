from base64 import b64encode

import pytest

from tests.fakes.files import handbook

DOCUMENTS = "/v1/channels/hr/documents"
HANDBOOK = {"name": "handbook.pdf", "base64": b64encode(handbook()).decode(), "person": "Ana"}

pytestmark = pytest.mark.usefixtures("quick_parsing")


async def passages(api, channel="hr"):
    found = await api.ok("POST", f"/v1/channels/{channel}/recall", {"query": "parental leave"})
    return [(entry["document"], entry["label"]) for entry in found.get("passages", ())]


async def test_a_document_is_kept_once_found_listed_and_forgotten(api, server):
    await api.add("hr", "Ask me about parental leave.")
    kept = await api.ok("POST", DOCUMENTS, HANDBOOK)
    assert (await api.ok("POST", DOCUMENTS, HANDBOOK))["id"] == kept["id"]
    assert [(row["id"], row["author"]) for row in await api.items(DOCUMENTS)] == [
        (kept["id"], "Ana")
    ]
    assert await passages(api) == [("handbook.pdf", "page 14")]
    assert [row["kind"] for row in await api.recall("hr", "parental leave")] == ["message"]
    assert "nineteen" in repr(await api.context("hr", "How long is parental leave?"))
    stranger = await server.tenant("other")
    assert await passages(api, "sales") == await passages(stranger) == []
    assert await stranger.refused("DELETE", f"/v1/memories/{kept['id']}") == (404, None)
    assert (await api.ok("DELETE", f"/v1/memories/{kept['id']}"))["documents"] == 1
    assert await passages(api) == await api.items(DOCUMENTS) == []
    assert await api.recall("hr", "parental leave")


async def test_the_callers_own_reply_is_cut_with_the_document_that_it_used(api, world):
    kept = await api.ok("POST", DOCUMENTS, HANDBOOK)
    prompt = await api.context("hr", "How long is parental leave?")
    reply = {"role": "assistant", "text": "It is nineteen weeks.", "used": prompt["used"]}
    await api.add("hr", "How long is parental leave?", reply)
    await api.ok("DELETE", f"/v1/memories/{kept['id']}")
    stored = await world.stored_text()
    assert "nineteen" not in stored
    assert "How long is parental leave?" in stored


@pytest.mark.parametrize(
    "path", ["/v1/channels/hr/messages/m1", "/v1/people/Ana", "/v1/channels/hr"]
)
async def test_it_goes_with_its_message_its_keeper_or_its_channel(api, path):
    await api.ok("POST", DOCUMENTS, HANDBOOK | {"message": "m1"})
    await api.ok("POST", "/v1/channels/it/documents", {"name": "a.md", "text": "Parental leave."})
    assert (await api.ok("DELETE", path))["documents"] == 1
    assert await passages(api) == []
    assert await passages(api, "it") == [("a.md", "")]


async def test_a_bad_file_is_refused_and_leaves_the_old_one(api, server):
    await api.ok("POST", DOCUMENTS, HANDBOOK)
    for change in ({"base64": "é"}, {"base64": None}, {"text": "a"}, {"base64": "JVBERi0x"}):
        assert (await api.refused("POST", DOCUMENTS, HANDBOOK | change))[0] in (400, 422)
    reader = await server.tenant("default", read_only=True)
    assert (await reader.refused("POST", DOCUMENTS, HANDBOOK))[0] == 403
    assert await passages(api) == [("handbook.pdf", "page 14")]
    assert (await api.ok("POST", DOCUMENTS, {"name": "handbook.pdf", "text": "Soon."}))["replaced"]
