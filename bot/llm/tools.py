"""Runs the tools that a model calls. Errors go back to the model so that it can correct them."""

import logging
from collections.abc import Sequence
from functools import lru_cache

from pydantic import BaseModel, ValidationError

from bot.errors import InputError
from bot.llm.backend import Json, ModelRequest, ToolCall, parse_object
from bot.llm.model import Tool
from bot.llm.tool_schemas import portable_schema

MOST_ROUNDS = 5
MOST_CALLS_A_ROUND = 8

log = logging.getLogger(__name__)


def offered_tools(request: ModelRequest) -> list[Tool]:
    """Return the request's tools, without those that the server has rejected."""
    if "tools" in request.without:
        return []
    if "outside_tools" in request.without:
        return [tool for tool in request.tools if not isinstance(tool.arguments, dict)]
    return list(request.tools)


def schema_of(arguments: type[BaseModel] | Json) -> Json:
    """Return the schema of a tool's arguments. It may be cached, so do not modify it."""
    return portable_schema(arguments) if isinstance(arguments, dict) else _class_schema(arguments)


@lru_cache
def _class_schema(arguments: type[BaseModel]) -> Json:
    return arguments.model_json_schema()


async def run_calls(calls: Sequence[ToolCall], tools: Sequence[Tool]) -> None:
    """Run the calls in order, and store each result on its call."""
    for number, call in enumerate(calls):
        try:
            if number >= MOST_CALLS_A_ROUND:
                raise InputError(f"Make at most {MOST_CALLS_A_ROUND} calls at once.")
            call.result = await _run(call, tools) or "Done."
        except InputError as error:
            call.result, call.failed = str(error), True


async def _run(call: ToolCall, tools: Sequence[Tool]) -> str:
    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None:
        raise InputError(f"No such tool. There are: {', '.join(tool.name for tool in tools)}.")
    arguments = _parse_arguments(call.arguments or "{}", tool)
    try:
        return await tool.run(arguments)
    except InputError:
        raise
    except Exception as error:
        # Only the type is logged, since the message may quote somebody.
        log.error("The tool %s failed with %s.", tool.name, type(error).__name__)
        raise InputError("The tool failed. Say so, and do not claim that it worked.") from error


def _parse_arguments(text: str, tool: Tool) -> BaseModel | Json:
    if isinstance(tool.arguments, dict):
        if (parsed := parse_object(text)) is None:
            raise InputError("Invalid arguments. Send one JSON object.")
        return parsed
    try:
        return tool.arguments.model_validate_json(text)
    except ValidationError as error:
        problems = (
            ": ".join([*map(str, detail["loc"]), detail["msg"]]) for detail in error.errors()
        )
        raise InputError(f"Invalid arguments. {'; '.join(problems)}.") from None
