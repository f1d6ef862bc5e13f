"""Runs the tools that a model calls. Errors go back to the model so that it can correct them."""

import logging
from collections.abc import Sequence
from functools import lru_cache

from pydantic import BaseModel, ValidationError

from bot.errors import InputError
from bot.llm.backend import Json, ToolCall
from bot.llm.model import Tool

MOST_ROUNDS = 5
MOST_CALLS_A_ROUND = 8

log = logging.getLogger(__name__)


@lru_cache
def schema_of(arguments: type[BaseModel]) -> Json:
    """Return the schema of a tool's arguments. It is cached, so do not modify it."""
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
    try:
        arguments = tool.arguments.model_validate_json(call.arguments or "{}")
    except ValidationError as error:
        problems = (
            ": ".join([*map(str, detail["loc"]), detail["msg"]]) for detail in error.errors()
        )
        raise InputError(f"Invalid arguments. {'; '.join(problems)}.") from None
    try:
        return await tool.run(arguments)
    except InputError:
        raise
    except Exception as error:
        # Only the type is logged, since the message may quote somebody.
        log.error("The tool %s failed with %s.", tool.name, type(error).__name__)
        raise InputError("The tool failed. Say so, and do not claim that it worked.") from error
