"""Sends replies to a Slack message, with a reaction that shows progress."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from adapters.delivery.pacing import Throttle
from adapters.slack.api import Api, SlackError
from adapters.slack.history import SlackReader
from adapters.slack.notices import NoticeSender
from adapters.slack.streaming import GrowingReply, ReplyAddress
from adapters.slack.workspace import Workspace
from bot.answers import Answer
from bot.events import Delivered, Incoming, Post

DELAY_SECONDS = 0.25
"""Delays the reaction so that it does not slow the request to the model."""
_REACTION = "eyes"
_CLEANUP_SECONDS = 2


@dataclass(frozen=True, slots=True)
class SlackResponder:
    """The core's `Responder`."""

    workspace: Workspace
    throttle: Throttle
    incoming: Incoming
    team: str  # The author's workspace, which in Slack Connect may not be the bot's.

    @property
    def reader(self) -> SlackReader:
        return SlackReader(self.workspace, self.incoming.place, self.incoming.post.author.key)

    async def earlier(self, limit: int) -> Sequence[Post]:
        if not self.incoming.place.thread:
            return ()
        return await self.reader.thread(limit, before=self.incoming.post.id)

    async def deliver(self, thread: str, pieces: AsyncIterator[str]) -> Delivered:
        api, channel, post = self.workspace.api, self.incoming.place.channel, self.incoming.post
        reply = GrowingReply(api, ReplyAddress(channel, thread, post.author.key, self.team))
        async with progress_reaction(api, channel, post.id):
            ids = await reply.deliver(pieces, self.throttle)
        return Delivered(ids, self.workspace.link(channel, ids[0], thread) if ids else "")

    async def say(self, thread: str, answer: Answer) -> None:
        await self._sender(thread).say(answer)

    async def whisper(self, answer: Answer) -> None:
        await self._sender(self.incoming.place.thread).whisper(answer)

    def _sender(self, thread: str) -> NoticeSender:
        user, channel = self.incoming.post.author.key, self.incoming.place.channel
        return NoticeSender(self.workspace, user, channel, thread)


@asynccontextmanager
async def progress_reaction(api: Api, channel: str, ts: str) -> AsyncIterator[None]:
    """Show a reaction to the message `ts` for as long as the block runs."""
    done = asyncio.Event()
    showing = asyncio.create_task(_show_until(done, api, channel, ts))
    try:
        yield
    finally:
        done.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(_CLEANUP_SECONDS):
                await showing


async def _show_until(done: asyncio.Event, api: Api, channel: str, ts: str) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(DELAY_SECONDS):
            await done.wait()
        return
    if api.rate_limits.has_capacity("reactions.add"):
        with suppress(SlackError):
            await api.call("reactions.add", channel=channel, timestamp=ts, name=_REACTION)
            await done.wait()
            await api.call("reactions.remove", channel=channel, timestamp=ts, name=_REACTION)
