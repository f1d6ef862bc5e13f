"""The sign that a reply is on its way, which is best-effort.

Bots cannot type in Slack, and only an app that is declared an agent may set a thread's status. So
the sign is a reaction.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from adapters.slack.api import Api, SlackError

DELAY_SECONDS = 0.25
"""Keeps the sign out of the way of the request to the model."""
_REACTION = "eyes"
_PARTING_SECONDS = 2


@asynccontextmanager
async def working_sign(api: Api, channel: str, ts: str) -> AsyncIterator[None]:
    """Show a reaction to the message `ts` for as long as the block runs."""
    done = asyncio.Event()
    showing = asyncio.create_task(_show_until(done, api, channel, ts))
    try:
        yield
    finally:
        done.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(_PARTING_SECONDS):
                await showing


async def _show_until(done: asyncio.Event, api: Api, channel: str, ts: str) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(DELAY_SECONDS):
            await done.wait()
        return
    if api.allowance.spares("reactions.add"):
        with suppress(SlackError):
            await api.call("reactions.add", channel=channel, timestamp=ts, name=_REACTION)
            await done.wait()
            await api.call("reactions.remove", channel=channel, timestamp=ts, name=_REACTION)
