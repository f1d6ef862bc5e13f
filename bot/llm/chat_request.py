"""Builds OpenAI chat completion requests that even strict chat templates accept."""

import json
import re
from base64 import b64encode
from itertools import groupby
from operator import attrgetter

from bot.llm.backend import NO_TEXT, Json, ModelAnswer, ModelRequest
from bot.llm.model import Line, Media, Tool
from bot.llm.selection import Choice
from bot.llm.tools import offered_tools, schema_of

# llama.cpp and similar servers treat these as the end of a turn, even inside a user's message.
_TURN_MARKER = re.compile(r"<(?=[|｜][\w▁]+[|｜]>|(?:start|end)_of_turn>|/s>)|\[(?=/?INST\])")


def chat_request(request: ModelRequest, choice: Choice) -> Json:
    """Build the body of a request, to which the sender adds `stream`."""
    without = request.without
    body: Json = {"model": choice.name, "messages": _messages(request, choice)}
    body["max_completion_tokens" if "max_tokens" in without else "max_tokens"] = choice.max_tokens
    if "stream_options" not in without:
        body["stream_options"] = {"include_usage": True}
    if "reasoning" in without:
        body["reasoning_effort"] = "none"
    elif choice.effort and "effort" not in without:
        body["reasoning_effort"] = choice.effort
    if tools := offered_tools(request):
        body["tools"] = [_tool(tool) for tool in tools]
        if request.must_answer:
            body["tool_choice"] = "none"
    if request.shape and "temperature" not in without:
        body["temperature"] = 0
    if request.shape and "schema" not in without:
        named = {"name": "answer", "schema": request.shape.model_json_schema()}
        body["response_format"] = {"type": "json_schema", "json_schema": named}
    return body


def _messages(request: ModelRequest, choice: Choice) -> list[Json]:
    system, lines = _system(request, choice), list(request.prompt.lines)
    if system and "system" in request.without:
        system, lines = "", [Line("user", system), *lines]
    if request.prompt.context:
        lines.append(Line("user", request.prompt.context))
    messages = [_message("system", system)] if system else []
    messages += _alternating(lines)
    if request.prompt.media:
        text = {"type": "text", "text": messages[-1]["content"]}
        messages[-1]["content"] = [text, *map(_file, request.prompt.media)]
    return messages + [message for answer in request.rounds for message in _tool_round(answer)]


def _system(request: ModelRequest, choice: Choice) -> str:
    parts = list(request.prompt.system)
    # Many servers enforce a schema without showing it to the model. A small one would copy it.
    if request.shape and ("schema" in request.without or not choice.traits.small):
        schema = json.dumps(request.shape.model_json_schema(), ensure_ascii=False)
        parts.append(f"Answer with JSON alone, in this schema: {schema}")
    return "\n\n".join(parts)


def _alternating(lines: list[Line]) -> list[Json]:
    if not lines or lines[0].role != "user":
        lines = [Line("user", NO_TEXT), *lines]
    if lines[-1].role != "user":
        lines = [*lines, Line("user", NO_TEXT)]
    return [
        _message(role, "\n\n".join(line.text for line in run))
        for role, run in groupby(lines, attrgetter("role"))
    ]


def _message(role: str, text: str) -> Json:
    return {"role": role, "content": _TURN_MARKER.sub(r"\g<0> ", text)}


def _tool_round(answer: ModelAnswer) -> list[Json]:
    calls, results = [], []
    for call in answer.calls.values():
        function = {"name": call.name, "arguments": json.dumps(call.input)}
        calls.append({"id": call.id, "type": "function", "function": function, **call.echo})
        result = f"Error: {call.result}" if call.failed else call.result
        results.append({**_message("tool", result), "tool_call_id": call.id})
    return [{**_message("assistant", answer.text), **answer.echo, "tool_calls": calls}, *results]


def _tool(tool: Tool) -> Json:
    schema = schema_of(tool.arguments)
    function = {"name": tool.name, "description": tool.description, "parameters": schema}
    return {"type": "function", "function": function}


def _file(file: Media) -> Json:
    url = f"data:{file.media_type};base64,{b64encode(file.data).decode()}"
    if file.media_type == "application/pdf":
        return {"type": "file", "file": {"filename": file.name, "file_data": url}}
    return {"type": "image_url", "image_url": {"url": url}}
