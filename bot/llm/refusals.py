"""Finds which parts of a request a model refuses, since a refusal does not say."""

from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from typing import TypeVar

from bot.llm.model import Meter, Model, ModelRefusedError, Prompt

Item = TypeVar("Item")
_ENOUGH_CHARACTERS = 200


async def refuses(model: Model, prompt: Prompt, meter: Meter) -> bool:
    """Return whether the model refuses a prompt. Only the start of its answer is paid for."""
    written = 0
    try:
        async with aclosing(model.stream(prompt, meter)) as pieces:
            async for piece in pieces:
                if (written := written + len(piece)) >= _ENOUGH_CHARACTERS:
                    break
    except ModelRefusedError:
        return True
    return False


async def find_refused(
    items: Sequence[Item], is_refused: Callable[[Sequence[Item]], Awaitable[bool]], tries: int
) -> list[Item]:
    """Return the items that are refused on their own, by halving each group that is refused."""
    groups, found = deque([items] if items else []), list[Item]()
    for _ in range(tries):
        if not groups:
            break
        if not await is_refused(group := groups.popleft()):
            continue
        if middle := len(group) // 2:
            groups += (group[:middle], group[middle:])
        else:
            found += group
    return found
