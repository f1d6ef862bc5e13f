"""Parses a streamed chat completion, allowing for differences between servers."""

import json
import secrets
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from bot.llm import backend
from bot.llm.backend import Json, ModelAnswer, RejectedError, StopReason, ToolCall, estimate_tokens
from bot.llm.model import Usage

_STOP_REASONS: dict[str, StopReason] = {"length": "length", "content_filter": "refusal"}
_TEXTS = ("text", "output_text")
_DETAIL_FIELDS = {"reasoning.text": "text", "reasoning.summary": "summary"}
_REASONING_FIELDS = ("reasoning", "reasoning_content")


async def read_chunks(
    chunks: AsyncGenerator[Json], body: Json, answer: ModelAnswer
) -> AsyncGenerator[str]:
    """Yield the answer's text, and record everything else in `answer`."""
    written = 0
    estimate = Usage(body["model"], estimate_tokens(sum(map(_length, body["messages"]))))
    counted: Usage | None = None
    async with aclosing(chunks):
        async for chunk in chunks:
            with backend.well_formed():
                delta = _record_chunk(chunk, answer)
                text = _text_of(delta.get("content") or "")
                reasoned = sum(len(delta.get(part) or "") for part in _REASONING_FIELDS)
                answer.has_reasoning_field |= bool(reasoned)
                written += len(text) + reasoned
                counted = _usage(estimate.model, chunk["usage"]) if chunk.get("usage") else counted
                answer.usage = counted or replace(estimate, output_tokens=estimate_tokens(written))
            if text:
                yield text


def rejection_in(error: object) -> RejectedError:
    """Convert an error that arrived inside a 200 response."""
    code = error.get("code") if isinstance(error, dict) else None
    return RejectedError(code if isinstance(code, int) else 200, str(error), in_stream=True)


def _text_of(content: str | list[Json]) -> str:
    """Read content that may be a list of parts, some of which may be reasoning."""
    if isinstance(content, str):
        return content
    return "".join(part.get("text") or "" for part in content if part.get("type", "text") in _TEXTS)


def _record_chunk(chunk: Json, answer: ModelAnswer) -> Json:
    """Record a chunk's tool calls and stop reason in `answer`, and return its delta."""
    choice = (chunk.get("choices") or [{}])[0]
    delta: Json = choice.get("delta") or {}
    reason = "content_filter" if delta.get("refusal") else choice.get("finish_reason")
    if chunk.get("error") or reason == "error":
        raise rejection_in(chunk.get("error"))
    if reason and answer.stop_reason == "early":
        answer.stop_reason = _STOP_REASONS.get(reason, "done")
    if (thought := delta.get("reasoning_content")) is not None:
        answer.echo["reasoning_content"] = answer.echo.get("reasoning_content", "") + thought
    for detail in delta.get("reasoning_details") or []:
        _add_detail(detail, answer.echo.setdefault("reasoning_details", []))
    _record_calls(delta.get("tool_calls") or [], answer)
    return delta


def _add_detail(piece: Json, details: list[Json]) -> None:
    """Merge OpenRouter's reasoning pieces, since the signature is valid only for the whole."""
    last, field = details[-1] if details else {}, _DETAIL_FIELDS.get(piece.get("type", ""))
    continues = all(last.get(key) == piece.get(key) for key in ("type", "index"))
    if field and continues and not (last.get("signature") and piece.get(field)):
        joined = (last.get(field) or "") + (piece.get(field) or "")
        last |= {key: value for key, value in piece.items() if value} | {field: joined}
    else:
        details.append(piece)


def _record_calls(parts: list[Json], answer: ModelAnswer) -> None:
    for part in parts:
        function = part.get("function") or {}
        index = part.get("index") or 0
        # Some servers send every call whole, under the same index or none.
        if index in answer.calls and part.get("id") not in (None, "", answer.calls[index].id):
            index = max(answer.calls) + 1
        call = answer.calls.setdefault(index, ToolCall(part.get("id") or secrets.token_hex(8)))
        call.name = call.name or function.get("name") or ""
        arguments = function.get("arguments") or ""
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
        if signature := part.get("extra_content"):
            call.echo["extra_content"] = signature


def _usage(model: str, counts: Json) -> Usage:
    cached = (counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    uncached = max((counts.get("prompt_tokens") or 0) - cached, 0)
    return Usage(model, uncached, counts.get("completion_tokens") or 0, cached)


def _length(message: Json) -> int:
    content = message["content"]
    return len(content if isinstance(content, str) else content[0]["text"])
