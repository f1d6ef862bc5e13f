"""Replies in progress. Each runs in its own task, so closing the tab loses nothing."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from functools import partial
from uuid import uuid4

from bot.chat.buffered_responder import BufferedResponder
from bot.commands.request import Replying
from bot.context import SpeakerContext
from bot.events import Attachment, Delivered, Incoming, Post
from bot.operations.transcripts import LastExchange, Transcripts
from bot.wellkept import Wellkept

FRAME_SECONDS = 0.06
REPEAT_SECONDS = 5
"""A draft is sent at least this often, so that a page can tell a dead connection from a pause."""
LINGER_SECONDS = 60
"""How long a finished exchange waits for a page that has not yet seen its end."""


class WatchedExchange(BufferedResponder):
    """A reply that pages can stream and stop."""

    def __init__(self, transcripts: Transcripts, visit: SpeakerContext, post: Post) -> None:
        super().__init__(uuid4().hex)
        self.visit = visit
        self.post = post
        self.source_path = f"/chats/{visit.scene.channel.id}/sources"
        self.replaces = ""
        """The id of the reply that this one retries."""
        self.ended = asyncio.Event()
        self._transcripts = transcripts
        self.stopped = False
        self._reading: asyncio.Timeout | None = None

    @property
    def post_ids(self) -> set[str]:
        """The posts that a page shows as part of this exchange."""
        return {self.post.id, self.reply_id, self.replaces} - {""}

    async def earlier(self, limit: int) -> Sequence[Post]:
        return await self._transcripts.earlier(self.visit, self.post, limit)

    async def deliver(self, thread: str, pieces: AsyncIterator[str]) -> Delivered:
        with suppress(TimeoutError):
            try:
                async with asyncio.timeout(0 if self.stopped else None) as self._reading:
                    await super().deliver(thread, pieces)
            finally:
                self._reading = None
        return self.delivered

    async def stop(self) -> None:
        """Stop reading the reply, and wait until what was read has been stored."""
        if self._reading and not self.stopped:
            self._reading.reschedule(0)
        self.stopped = True
        await self.ended.wait()

    async def drafts(self) -> AsyncIterator[str]:
        """Yield the reply so far as it grows, until the exchange ends."""
        shown, now = "", asyncio.get_running_loop().time
        repeat_at = now() + REPEAT_SECONDS
        while not self.ended.is_set():
            if self.reply != shown or now() >= repeat_at:
                repeat_at = now() + REPEAT_SECONDS
                yield (shown := self.reply)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.ended.wait(), FRAME_SECONDS)


class Exchanges:
    """Starts and tracks replies in progress."""

    def __init__(self, wellkept: Wellkept) -> None:
        self._wellkept = wellkept
        self._recent: dict[str, WatchedExchange] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def start(
        self, visit: SpeakerContext, post: Post, files: Sequence[Attachment] = ()
    ) -> WatchedExchange:
        incoming = Incoming(visit.scene.place, post, addressed=True, attachments=tuple(files))
        return self._start(visit, incoming)

    def retry(self, visit: SpeakerContext, last: LastExchange) -> WatchedExchange:
        question, retried = last.question, (last.reply or last.question).post_id
        post = Post(question.post_id, visit.speaker, question.text, question.sent_at)
        incoming = Incoming(visit.scene.place, post, addressed=True, retry_of=retried)
        exchange = self._start(visit, incoming)
        exchange.replaces = retried if last.reply else ""
        return exchange

    def follow_up(self, visit: SpeakerContext, reply: Replying) -> WatchedExchange:
        """Start a reply that a command has caused. It has no new message to show."""
        no_message = Post("", visit.speaker, "", self._wellkept.operations.clock())
        return self._watch(visit, no_message, reply)

    def get(self, reply_id: str) -> WatchedExchange | None:
        return self._recent.get(reply_id)

    def under_way(self, *chat_ids: int) -> list[WatchedExchange]:
        return [
            exchange
            for exchange in self._recent.values()
            if exchange.visit.scene.channel.id in chat_ids and not exchange.ended.is_set()
        ]

    async def stop_in(self, *chat_ids: int) -> None:
        await asyncio.gather(*(exchange.stop() for exchange in self.under_way(*chat_ids)))

    def _start(self, visit: SpeakerContext, incoming: Incoming) -> WatchedExchange:
        return self._watch(visit, incoming.post, partial(self._wellkept.receive, incoming))

    def _watch(self, visit: SpeakerContext, post: Post, reply: Replying) -> WatchedExchange:
        exchange = WatchedExchange(self._wellkept.operations.transcripts, visit, post)
        self._recent[exchange.reply_id] = exchange
        task = asyncio.create_task(self._run(reply, exchange))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return exchange

    async def _run(self, reply: Replying, exchange: WatchedExchange) -> None:
        try:
            await reply(exchange)
        finally:
            exchange.ended.set()
            loop = asyncio.get_running_loop()
            loop.call_later(LINGER_SECONDS, self._recent.pop, exchange.reply_id)
