"""Claude, through the anthropic SDK."""

import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import anthropic
import httpx2

from bot.llm import backend
from bot.llm.backend import Json, ModelAnswer, ModelRequest, RejectedError, StopReason, ToolCall
from bot.llm.claude_request import claude_request
from bot.llm.claude_web import finish_block, searches_in
from bot.llm.model import ModelSetupError, Usage
from bot.llm.selection import Choice

_STOP_REASONS: dict[str, StopReason] = {
    "end_turn": "done",
    "stop_sequence": "done",
    "tool_use": "done",
    "pause_turn": "paused",
    "refusal": "refusal",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
}
_USAGE_FIELDS = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_input_tokens": "cache_read_tokens",
    "cache_creation_input_tokens": "cache_write_tokens",
}


class Claude:
    """The `Backend` for Anthropic's Messages API."""

    def __init__(self, choice: Choice) -> None:
        self.choice = choice
        workspace = choice.server.workspace_id
        self._client = anthropic.AsyncAnthropic(
            api_key=choice.server.secret,
            base_url=choice.server.url,
            default_headers={"anthropic-workspace-id": workspace} if workspace else None,
            timeout=backend.TIMEOUT,
            http_client=anthropic.DefaultAioHttpClient(limits=backend.LIMITS),
            open_telemetry=False,
        )
        # The SDK imports this on first use, which would stall the event loop.
        self._models = self._client.models

    async def ask(self, request: ModelRequest, answer: ModelAnswer) -> AsyncGenerator[str]:
        body = claude_request(request, self.choice)
        with _translate_errors():
            # `messages.create` would copy the whole history and type each event, which is slow.
            events: anthropic.AsyncStream[Any] = await self._client.post(
                "/v1/messages",
                content=json.dumps(body | {"stream": True}, check_circular=False).encode(),
                cast_to=object,
                stream=True,
                stream_cls=anthropic.AsyncStream[object],
            )
            try:
                async for event in events:
                    if text := _record_event(event, request, answer, self.choice.name):
                        yield text
            finally:
                _estimate_if_broken(answer)
                await events.close()

    async def check(self) -> None:
        """Check that the key is valid and the model is not retired."""
        with _translate_errors():
            about = await self._models.retrieve(self.choice.name)
            retired = about.lifecycle == "retired"
        if retired:
            raise ModelSetupError(
                f"{self.choice.name} has been retired: change {self.choice.section}.name."
            )

    async def close(self) -> None:
        await self._client.close()


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        with backend.well_formed():
            yield
    except anthropic.APIStatusError as error:
        status = error.status_code
        raise RejectedError(status, str(error.body), in_stream=status == 200) from None
    except (anthropic.APIConnectionError, httpx2.HTTPError):
        raise ConnectionError from None
    except anthropic.AnthropicError:
        raise RejectedError(200, "") from None


def _record_event(event: Json, request: ModelRequest, answer: ModelAnswer, model: str) -> str:
    """Record one event in `answer`, and return its visible text."""
    match event["type"]:
        case "message_start":
            answer.usage = _with_counts(Usage(model), event["message"].get("usage"))
        case "content_block_start":
            block = answer.blocks[event["index"]] = event["content_block"]
            if block["type"] == "tool_use":
                answer.calls[event["index"]] = ToolCall(block["id"], block["name"])
            before: Json = answer.blocks.get(event["index"] - 1) or block
            # Citations split a sentence into blocks, but a search between two ends a paragraph.
            if block["type"] == "text" and before["type"] != "text" and answer.text.strip():
                return "\n\n"
        case "content_block_delta":
            return _extend(answer, event["index"], event["delta"])
        case "content_block_stop":
            block = answer.blocks[event["index"]]
            if "partial_json" in block:
                block["input"] = backend.parse_object(block.pop("partial_json")) or block["input"]
            return finish_block(block, request, answer)
        case "message_delta":
            answer.stop_reason = _STOP_REASONS.get(event["delta"].get("stop_reason"), "early")
            answer.usage = _with_counts(answer.usage or Usage(model), event.get("usage"))
    return ""


def _extend(answer: ModelAnswer, index: int, delta: Json) -> str:
    block = answer.blocks[index]
    for part in delta.keys() & {"text", "thinking", "signature"}:
        block[part] = block.get(part, "") + delta[part]
    if index in answer.calls:
        answer.calls[index].arguments += delta.get("partial_json", "")
    elif "partial_json" in delta:
        block["partial_json"] = block.get("partial_json", "") + delta["partial_json"]
    if "citation" in delta:
        block["citations"] = [*(block.get("citations") or ()), delta["citation"]]
    return str(delta.get("text", ""))


def _estimate_if_broken(answer: ModelAnswer) -> None:
    """Estimate what a broken stream used, since the real counts come last."""
    if answer.usage and answer.stop_reason == "early":
        written = sum(len(b.get("text") or b.get("thinking", "")) for b in answer.blocks.values())
        tokens = max(answer.usage.output_tokens, backend.estimate_tokens(written))
        answer.usage = replace(answer.usage, output_tokens=tokens, web_searches=searches_in(answer))


def _with_counts(usage: Usage, counts: Json | None) -> Usage:
    counts = counts or {}
    known = {field: counts[key] for key, field in _USAGE_FIELDS.items() if counts.get(key)}
    searches = (counts.get("server_tool_use") or {}).get("web_search_requests")
    return replace(usage, **known, web_searches=searches or usage.web_searches)
