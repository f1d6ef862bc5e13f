"""Claude's web search and fetch: the steps of a scripted answer, and the API's rules for them.

page = "https://example.org/bees"
claude.script(Answer(web=(Search("bees", page), Says("Bees dance.", page))))
"""

import json
from dataclasses import dataclass

from tests.fakes.model_server import require

SEALED = "c2VhbGVk"
SHARED_FIELDS = {"type", "name", "max_uses", "allowed_domains", "blocked_domains"}
SHARED_FIELDS |= {"allowed_callers", "response_inclusion", "cache_control"}
FIELDS = {
    "web_search": SHARED_FIELDS | {"user_location"},
    "web_fetch": SHARED_FIELDS | {"max_content_tokens", "citations", "use_cache", "url_sources"},
}


@dataclass(frozen=True)
class Search:
    """A search that finds `url`, or fails with the code `error`."""

    query: str
    url: str = "https://example.org/"
    error: str = ""

    @property
    def is_billed(self):
        return not self.error

    def blocks(self, request, call_id):
        found = {"type": "web_search_result", "url": self.url, "title": "A page"}
        content = [found | {"encrypted_content": SEALED, "page_age": None}]
        yield from _call(request, call_id, "web_search", {"query": self.query}, content, self.error)


@dataclass(frozen=True)
class Fetch:
    """A page that is opened, or fails with the code `error`."""

    url: str
    text: str = "Some words."
    error: str = ""

    def blocks(self, request, call_id):
        source = {"type": "text", "media_type": "text/plain", "data": self.text}
        document = {"type": "document", "source": source, "title": "A page"}
        content = {"type": "web_fetch_result", "url": self.url, "content": document}
        yield from _call(request, call_id, "web_fetch", {"url": self.url}, content, self.error)


class Says:
    """Text that cites search results by address, and fetched pages by position."""

    def __init__(self, text, *sources):
        self.text, self.sources = text, sources

    def blocks(self, request, call_id):
        deltas = [{"type": "citations_delta", "citation": _citation(s)} for s in self.sources]
        block = {"type": "text", "text": ""} | ({"citations": []} if deltas else {})
        yield block, [*deltas, {"type": "text_delta", "text": self.text}]


def _citation(source):
    if isinstance(source, int):
        place = {"document_index": source, "start_char_index": 0, "end_char_index": 4}
        return {"type": "char_location", "cited_text": "Some", "document_title": "A page", **place}
    place = {"url": source, "title": "A page", "encrypted_index": SEALED}
    return {"type": "web_search_result_location", "cited_text": "Some", **place}


def _call(request, call_id, name, arguments, content, error):
    assert name in request.tools, f"The script uses {name}, which the request does not offer."
    text = json.dumps(arguments)
    deltas = [{"type": "input_json_delta", "partial_json": part} for part in (text[:5], text[5:])]
    yield {"type": "server_tool_use", "id": call_id, "name": name, "input": {}}, deltas
    content = {"type": f"{name}_tool_result_error", "error_code": error} if error else content
    yield {"type": f"{name}_tool_result", "tool_use_id": call_id, "content": content}, []


def check_web_tool(tool, names):
    name = tool["name"]
    require(tool["type"] == f"{name}_20260318", f"tools: unknown type {tool['type']}")
    require(tool.keys() <= FIELDS[name], "Extra inputs are not permitted")
    require(tool.get("max_uses", 1) > 0, "max_uses: must be greater than 0")
    lists = [tool[key] for key in ("allowed_domains", "blocked_domains") if key in tool]
    require(len(lists) < 2, "Cannot use both allowed_domains and blocked_domains")
    require(all("://" not in domain for each in lists for domain in each), "Invalid domain")
    for source in tool.get("url_sources", {}).values():
        named = {reference["name"] for reference in source.get("tools", [])}
        require(named <= set(names), "url_sources: names something that is not declared")


def check_web_blocks(blocks, names):
    """What the server sent must come back whole."""
    calls = set()
    for block in blocks:
        match block.get("type"):
            case "server_tool_use":
                require(block["name"] in names, "server_tool_use: not declared")
                require(block.keys() == {"type", "id", "name", "input"}, "Extra inputs")
                require(block["input"], "server_tool_use.input: was changed")
                calls.add(block["id"])
            case "web_search_tool_result" | "web_fetch_tool_result":
                require(block["tool_use_id"] in calls, "A result has no server_tool_use")
                results = block["content"] if isinstance(block["content"], list) else []
                require(all(r["encrypted_content"] == SEALED for r in results), "Invalid content")
            case "text":
                require(block.get("citations") != [], "citations: were left out")
