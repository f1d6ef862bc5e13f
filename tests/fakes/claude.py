"""A strict stand-in for Anthropic's API on loopback. See model_server.py for how to script it."""

import json
from hashlib import sha256

from aiohttp import web

from tests.fakes.claude_rules import blocks_of, check_request, prefix_order
from tests.fakes.claude_web import Search
from tests.fakes.model_server import Fault, ModelServer, Request, count_tokens, require

MODELS = ("sonnet-5-6", "sonnet-5-5", "opus-5-6", "opus-5-5", "haiku-5-5", "haiku-4-5")
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
STOP_REASONS = {"length": "max_tokens", "refusal": "refusal", "paused": "pause_turn"}
SMALLEST_CACHED_TOKENS = 512
CACHE_LOOKBACK_BLOCKS = 20


class FakeClaude(ModelServer):
    """Counts a token as four characters, and keeps a prefix cache as the real service does."""

    def __init__(self, answer=None, *, key="sk-ant-test", delay=0):
        super().__init__(answer, key=key, delay=delay)
        self.models = {f"claude-{name}" for name in MODELS}
        self.usages = []
        """The input side of the usage reported for each answer."""
        self.web_enabled = True
        """An organisation's admin can turn the web tools off."""
        self.workspaces = set()
        """If there are any, the key reaches them all, so each request must name one."""
        self._cached = set()

    @property
    def url(self):
        return self.origin

    @property
    def env(self):
        """The variables that point a subprocess here."""
        return {"ANTHROPIC_API_KEY": self.key, "ANTHROPIC_BASE_URL": self.url}

    def routes(self):
        return [web.post("/v1/messages", self.complete), web.get("/v1/models/{id}", self._describe)]

    async def _describe(self, http):
        name = http.match_info["id"]
        self._check_workspace(http.headers)
        require(name in self.models, f"model: {name}", 404)
        about = {"id": name, "display_name": name, "created_at": "2026-01-01T00:00:00Z"}
        return web.json_response({"type": "model", "lifecycle": "active", **about})

    def _check_workspace(self, headers):
        named = headers.get("anthropic-workspace-id")
        require(named or not self.workspaces, "anthropic-workspace-id is required for this key")
        require(not named or named in self.workspaces, f"Workspace {named} not found", 404)

    def read(self, body, headers):
        self._check_workspace(headers)
        require("anthropic-version" in headers, "anthropic-version: header is required")
        require(body.get("model") in self.models, f"model: {body.get('model')}", 404)
        check_request(body)
        uses_web = any("type" in tool for tool in body.get("tools", []))
        require(self.web_enabled or not uses_web, "Web search is not enabled for this organization")
        return Request(
            body,
            headers,
            system=text_of(body.get("system", [])),
            messages=[(m["role"], text_of(m["content"])) for m in body["messages"]],
            schema=body.get("output_config", {}).get("format", {}).get("schema"),
            tools=[tool["name"] for tool in body.get("tools", [])],
        )

    def error_body(self, fault):
        kind = ERROR_TYPES.get(fault.status, "api_error")
        return {"type": "error", "error": {"type": kind, "message": fault.message}}

    def error_event(self):
        return event("error", error=self.error_body(Fault(529, "Overloaded"))["error"])

    def events(self, request, answer):
        self.usages.append(self._read_cache(request.body))
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": request.model}
        message |= {"content": [], "stop_reason": None, "stop_sequence": None}
        message["usage"] = {**self.usages[-1], "output_tokens": 1}
        content = [event("message_start", message=message), event("ping")]
        for index, (block, deltas) in enumerate(self._blocks(request, answer)):
            content.append(event("content_block_start", index=index, content_block=block))
            content += [event("content_block_delta", index=index, delta=each) for each in deltas]
            content.append(event("content_block_stop", index=index))
        finished = "tool_use" if answer.calls else "end_turn"
        reason = STOP_REASONS.get(answer.ending, finished)
        usage = {"output_tokens": 1 + count_tokens("".join(answer.chunks))}
        if searches := sum(isinstance(step, Search) and step.is_billed for step in answer.web):
            usage["server_tool_use"] = {"web_search_requests": searches, "web_fetch_requests": 0}
        delta = {"stop_reason": reason, "stop_sequence": None}
        return content, [event("message_delta", delta=delta, usage=usage), event("message_stop")]

    def _blocks(self, request, answer):
        thoughts = [
            {"type": "thinking_delta", "thinking": "Let me see."},
            {"type": "signature_delta", "signature": "signed"},
        ]
        yield {"type": "thinking", "thinking": "", "signature": ""}, thoughts
        for number, step in enumerate(answer.web):
            yield from step.blocks(request, f"srvtoolu_{len(self.requests)}_{number}")
        if answer.chunks:
            deltas = [{"type": "text_delta", "text": chunk} for chunk in answer.chunks]
            yield {"type": "text", "text": ""}, deltas
        for number, call in enumerate(answer.calls):
            block = {"type": "tool_use", "id": f"toolu_{len(self.requests)}_{number}"}
            halves = call.json[:5], call.json[5:]
            deltas = [{"type": "input_json_delta", "partial_json": half} for half in halves]
            yield {**block, "name": call.name, "input": {}}, deltas

    def _read_cache(self, body):
        digest, total, prefixes, read, stored = sha256(body["model"].encode()), 0, [], 0, 0
        written = set()
        for role, block in prefix_order(body):
            plain = json.dumps({k: v for k, v in block.items() if k != "cache_control"})
            digest.update(f"{role}{plain}".encode())
            total += 1000 if "source" in block else count_tokens(block.get("text", plain))
            prefixes.append((digest.digest(), total))
            if "cache_control" in block and total >= SMALLEST_CACHED_TOKENS:
                recent = prefixes[-CACHE_LOOKBACK_BLOCKS:]
                read = max([read, *(size for key, size in recent if key in self._cached)])
                written.add(digest.digest())
                stored = total
        self._cached |= written
        return {
            "input_tokens": total - stored,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": stored - read,
        }


def text_of(content):
    texts = (
        text_of(block.get("content", [])) if block["type"] == "tool_result" else block.get("text")
        for block in blocks_of(content)
    )
    return "\n\n".join(filter(None, texts))


def event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"
