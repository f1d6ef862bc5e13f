"""The way back to whoever wrote one message."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from adapters.delivery.pacing import Throttle
from adapters.slack.reading import SlackReader
from adapters.slack.replying import GrowingReply, ReplyAddress
from adapters.slack.telling import Addressee
from adapters.slack.working import working_sign
from adapters.slack.workspace import Workspace
from bot.answers import Answer
from bot.events import Delivered, Incoming, Post


@dataclass(frozen=True, slots=True)
class SlackResponder:
    """The core's `Responder`."""

    workspace: Workspace
    throttle: Throttle
    incoming: Incoming
    team: str
    """The writer's own workspace, which in Slack Connect may not be the bot's."""

    @property
    def reader(self) -> SlackReader:
        return SlackReader(self.workspace, self.incoming.place, self.incoming.post.author.key)

    async def earlier(self, limit: int) -> Sequence[Post]:
        """Return the thread so far, oldest first."""
        if not self.incoming.place.thread:
            return ()
        return await self.reader.thread(limit, before=self.incoming.post.id)

    async def deliver(self, thread: str, pieces: AsyncIterator[str]) -> Delivered:
        """Show a working sign, and stream the reply."""
        api, channel, post = self.workspace.api, self.incoming.place.channel, self.incoming.post
        reply = GrowingReply(api, ReplyAddress(channel, thread, post.author.key, self.team))
        async with working_sign(api, channel, post.id):
            ids = await reply.deliver(pieces, self.throttle)
        return Delivered(ids, self.workspace.link(channel, ids[0], thread) if ids else "")

    async def say(self, thread: str, answer: Answer) -> None:
        """Post the bot's own words where the reply goes."""
        await self._addressee(thread).say(answer)

    async def whisper(self, answer: Answer) -> None:
        """Show something to the writer alone."""
        await self._addressee(self.incoming.place.thread).whisper(answer)

    def _addressee(self, thread: str) -> Addressee:
        incoming = self.incoming
        return Addressee(self.workspace, incoming.post.author.key, incoming.place.channel, thread)
