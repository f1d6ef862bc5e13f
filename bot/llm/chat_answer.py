"""Reading a streamed chat completion, with the liberties that different servers take."""

import secrets
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from bot.llm.backend import (
    Json,
    ModelAnswer,
    RejectedError,
    StopReason,
    ToolCall,
    estimate_tokens,
    well_formed,
)
from bot.llm.model import Usage
from bot.llm.output_parsing import ThoughtFilter

_STOP_REASONS: dict[str, StopReason] = {"length": "length", "content_filter": "refusal"}
_DETAIL_WORDS = {"reasoning.text": "text", "reasoning.summary": "summary"}
_WRITTEN = ("content", "reasoning", "reasoning_content")


async def read_chunks(
    chunks: AsyncGenerator[Json], body: Json, answer: ModelAnswer
) -> AsyncGenerator[str]:
    """Yield the text that answers `body`, and note all else in `answer`."""
    thoughts, written = ThoughtFilter(), 0
    guess = Usage(body["model"], estimate_tokens(sum(map(_length, body["messages"]))))
    counted: Usage | None = None
    async with aclosing(chunks):
        async for chunk in chunks:
            with well_formed():
                delta = _note(chunk, answer)
                written += sum(len(delta.get(part) or "") for part in _WRITTEN)
                counted = _usage(guess.model, chunk["usage"]) if chunk.get("usage") else counted
                answer.usage = counted or replace(guess, output_tokens=estimate_tokens(written))
                text = thoughts.feed(delta.get("content") or "")
            if text:
                yield text
    if text := thoughts.finish():
        yield text


def rejection_in(error: object) -> RejectedError:
    """Read an error that came inside a 200."""
    code = error.get("code") if isinstance(error, dict) else None
    return RejectedError(code if isinstance(code, int) else 200, str(error), in_stream=True)


def _note(chunk: Json, answer: ModelAnswer) -> Json:
    """Take a chunk's calls and ending into `answer`, and return what it adds to the message."""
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
    _note_calls(delta.get("tool_calls") or [], answer)
    return delta


def _add_detail(piece: Json, details: list[Json]) -> None:
    """OpenRouter streams a thought in pieces, but its signature holds only for the whole."""
    last, words = details[-1] if details else {}, _DETAIL_WORDS.get(piece.get("type", ""))
    continues = all(last.get(key) == piece.get(key) for key in ("type", "index"))
    if words and continues and not (last.get("signature") and piece.get(words)):
        joined = (last.get(words) or "") + (piece.get(words) or "")
        last |= {key: value for key, value in piece.items() if value} | {words: joined}
    else:
        details.append(piece)


def _note_calls(parts: list[Json], answer: ModelAnswer) -> None:
    for part in parts:
        function = part.get("function") or {}
        index = part.get("index") or 0
        # Some servers send every call whole, under the same index or none.
        if index in answer.calls and part.get("id") not in (None, "", answer.calls[index].id):
            index = max(answer.calls) + 1
        call = answer.calls.setdefault(index, ToolCall(part.get("id") or secrets.token_hex(8)))
        call.name = call.name or function.get("name") or ""
        call.arguments += function.get("arguments") or ""
        if signature := part.get("extra_content"):
            call.echo["extra_content"] = signature


def _usage(model: str, counts: Json) -> Usage:
    cached = (counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    fresh = max((counts.get("prompt_tokens") or 0) - cached, 0)
    return Usage(model, fresh, counts.get("completion_tokens") or 0, cached)


def _length(message: Json) -> int:
    content = message["content"]
    return len(content if isinstance(content, str) else content[0]["text"])
