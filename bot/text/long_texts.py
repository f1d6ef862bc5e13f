"""Keeps work on long texts off the event loop."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

_SHORT_CHARACTERS = 4000


async def on_thread_if_long(characters: int, work: Callable[[], Result]) -> Result:
    """Run work on this much text. For a short text, a thread would cost more than the work."""
    return work() if characters <= _SHORT_CHARACTERS else await asyncio.to_thread(work)
