"""The sign that a reply is on its way. Bots cannot type in Slack, and every sign is best-effort."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from adapters.slack.api import Api, SlackError

DELAY_SECONDS = 0.25
"""Keeps the sign out of the way of the request to the model."""
_REACTION = "eyes"
_PARTING_SECONDS = 2


@asynccontextmanager
async def working_sign(api: Api, channel: str, thread: str, ts: str) -> AsyncIterator[None]:
    """Show a status line in the thread, or else a reaction to the message `ts`."""
    done = asyncio.Event()
    showing = asyncio.create_task(_show_until(done, api, channel, thread, ts))
    try:
        yield
    finally:
        done.set()
        with suppress(TimeoutError):
            await asyncio.wait_for(showing, _PARTING_SECONDS)


async def _show_until(done: asyncio.Event, api: Api, channel: str, thread: str, ts: str) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(done.wait(), DELAY_SECONDS)
        return
    with suppress(SlackError):
        remove = await _status(api, channel, thread) or await _reaction(api, channel, ts)
        if remove:
            await done.wait()
            await remove()


async def _status(api: Api, channel: str, thread: str) -> Callable[[], Awaitable[object]] | None:
    status = partial(api.call, "agents.sessions.setStatus", channel_id=channel, thread_ts=thread)
    if thread:
        with suppress(SlackError):
            await status(status="processing")
            return partial(status, status="active")
    return None


async def _reaction(api: Api, channel: str, ts: str) -> Callable[[], Awaitable[object]] | None:
    if not api.allowance.spares("reactions.add"):
        return None
    await api.call("reactions.add", channel=channel, timestamp=ts, name=_REACTION)
    return partial(api.call, "reactions.remove", channel=channel, timestamp=ts, name=_REACTION)
