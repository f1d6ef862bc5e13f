import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.llm.model import Tool
from bot.llm.tool_schemas import portable_schema
from tests.fakes.claude import FakeClaude
from tests.fakes.model_server import Call, Fault, check_tool
from tests.fakes.openai import FakeOpenAI
from tests.llm.asked import Fact, say, served_by

TICKET = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "$defs": {"Size": {"type": "integer", "exclusiveMinimum": 0, "x-order": 1}},
    "allOf": [{"properties": {"title": {"type": ["string", "null"]}}, "required": ["title"]}],
    "properties": {"size": {"$ref": "#/$defs/Size", "description": "Days."}},
    "oneOf": [
        {"properties": {"tags": {"type": "array"}}, "required": ["tags"]},
        {"properties": {"kind": {"const": "bug"}}},
    ],
}
KEYWORDS = ["type", "properties", "items", "required", "anyOf", "oneOf", "allOf", "$ref", "enum"]
KEYS = st.sampled_from([*KEYWORDS, "const", "description", "default", "x-order"])
VALUES = st.recursive(
    st.sampled_from([None, True, 1, "array", "object", "string", "#", "#/properties"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


@pytest.fixture(params=[FakeClaude, FakeOpenAI])
async def server(request):
    async with request.param() as server:
        yield server


async def echo(arguments):
    return repr(arguments)


async def test_a_tool_with_a_json_schema_gets_a_dict(server):
    server.script(Call("file", "[1]"), Call("file", {"title": "Bees", "size": 2}))
    async with served_by(server) as models:
        await say(models.reply, tools=[Tool("file", "File a ticket.", TICKET, echo)])
    assert "Send one JSON object" in server.requests[1].last
    assert server.requests[2].last == "{'title': 'Bees', 'size': 2}"
    assert not server.rejected


async def test_a_rejected_schema_costs_only_the_outside_tools_of_that_request(server):
    tools = [Tool("keep", "Keep a fact.", Fact, echo), Tool("file", "File it.", TICKET, echo)]
    server.script(Fault(400, "tools.1.custom.input_schema: JSON schema is invalid"))
    async with served_by(server) as models:
        await say(models.reply, tools=tools)
        await say(models.reply, tools=tools)
    assert [request.tools for request in server.requests[1:]] == [["keep"], ["keep", "file"]]


def test_a_schema_keeps_its_meaning():
    assert portable_schema(TICKET) == {
        "type": "object",
        "properties": {
            "title": {"anyOf": [{"type": "string"}, {"type": "null"}]},
            "size": {"type": "integer", "description": 'Days. {"exclusiveMinimum": 0}'},
            "tags": {"type": "array", "items": {}},
            "kind": {"type": "string", "enum": ["bug"]},
        },
        "required": ["title"],
    }


def test_a_schema_that_refers_to_itself_stays_small():
    tree = {"properties": {name: {"$ref": "#"} for name in "abcdefgh"}}
    assert len(str(portable_schema(tree))) < 50_000


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.dictionaries(KEYS, VALUES, max_size=4))
def test_any_schema_becomes_one_that_providers_accept(schema):
    check_tool("tool", portable_schema({"properties": {"field": schema}}), "tools.0")
    check_tool("tool", portable_schema(schema), "tools.0")
