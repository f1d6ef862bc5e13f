"""Builds requests for Anthropic's Messages API.

The prompt cache matches an exact prefix. So each line is its own block, identical in every request,
and anything specific to one turn comes after the last line's breakpoint.
"""

import json
from base64 import b64encode
from itertools import groupby
from operator import itemgetter

from anthropic import transform_schema

from bot.llm.backend import NO_TEXT, Json, ModelAnswer, ModelRequest, ToolCall
from bot.llm.claude_web import web_tools
from bot.llm.model import Media, Role, Tool
from bot.llm.selection import Choice
from bot.llm.tools import offered_tools, schema_of


def claude_request(request: ModelRequest, choice: Choice) -> Json:
    body = {
        "model": choice.name,
        "max_tokens": choice.max_tokens,
        "system": _system(request),
        "messages": _messages(request),
        "output_config": _output(request, choice),
    }
    tools = [_tool(tool) for tool in offered_tools(request)]
    if request.web and request.without.isdisjoint({"web", "tools"}):
        tools += web_tools(request.web, request.prompt)
    if tools:
        body["tools"] = tools
        body["tool_choice"] = {"type": "none"} if request.must_answer else None
    return {key: value for key, value in body.items() if value}


def _system(request: ModelRequest) -> list[Json]:
    blocks = [_text(part) for part in request.prompt.system]
    # The first part is the same for everyone, and stays cached when facts or chips change.
    for block in blocks[:1] + blocks[-1:]:
        _mark_breakpoint(block)
    if request.shape and "schema" in request.without:
        schema = json.dumps(request.shape.model_json_schema())
        blocks.append(_text(f"Answer with JSON alone, in this schema: {schema}"))
    return blocks


def _messages(request: ModelRequest) -> list[Json]:
    blocks = [(line.role, _text(line.text)) for line in request.prompt.lines]
    # Structured answers are asked for once, so caching their lines would only cost more.
    if blocks and not request.shape:
        _mark_breakpoint(blocks[-1][1])
    blocks += [("user", _file(file)) for file in request.prompt.media]
    if request.prompt.context:
        blocks.append(("user", _text(request.prompt.context)))
    if not blocks or blocks[0][0] != "user":
        blocks.insert(0, ("user", _text(NO_TEXT)))
    if blocks[-1][0] != "user":
        blocks.append(("user", _text(NO_TEXT)))
    blocks += [block for answer in request.rounds for block in _tool_round(answer)]
    return [
        {"role": role, "content": [block for _, block in run]}
        for role, run in groupby(blocks, itemgetter(0))
    ]


def _tool_round(answer: ModelAnswer) -> list[tuple[Role, Json]]:
    """Return an answer's blocks and its calls' results. A paused answer has no results."""
    content = [
        {**block, "input": answer.calls[index].input} if index in answer.calls else block
        for index, block in answer.blocks.items()
        if block["type"] != "text" or block["text"].strip()
    ]
    blocks: list[tuple[Role, Json]] = [("assistant", block) for block in content]
    return blocks + [("user", _result(call)) for call in answer.calls.values()]


def _result(call: ToolCall) -> Json:
    block = {"type": "tool_result", "tool_use_id": call.id}
    return {**block, "content": call.result, "is_error": call.failed}


def _output(request: ModelRequest, choice: Choice) -> Json:
    output: Json = {} if "effort" in request.without else {"effort": choice.effort}
    if request.shape and "schema" not in request.without:
        output["format"] = {"type": "json_schema", "schema": transform_schema(request.shape)}
    return output


def _tool(tool: Tool) -> Json:
    schema = schema_of(tool.arguments)
    return {"name": tool.name, "description": tool.description, "input_schema": schema}


def _file(file: Media) -> Json:
    kind = "document" if file.media_type == "application/pdf" else "image"
    data = b64encode(file.data).decode()
    return {"type": kind, "source": {"type": "base64", "media_type": file.media_type, "data": data}}


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _mark_breakpoint(block: Json) -> None:
    block["cache_control"] = {"type": "ephemeral"}
