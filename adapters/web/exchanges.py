"""Replies under way. Each runs in a task of its own, so closing the tab loses nothing."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from uuid import uuid4

from bot.answers import Answer
from bot.events import Attachment, Delivered, Incoming, Post
from bot.owner.transcripts import Transcripts
from bot.scene import Visit
from bot.wellkept import Wellkept

FRAME_SECONDS = 0.06
LINGER_SECONDS = 60
"""How long a finished exchange waits for a page that has not yet seen its end."""


class Exchange:
    """One message and what comes back: the core's `Responder`, which pages may watch."""

    reader = None

    def __init__(self, transcripts: Transcripts, visit: Visit, post: Post) -> None:
        self.visit = visit
        self.post = post
        self.reply_id = uuid4().hex
        self.reply = ""
        self.answers: list[Answer] = []
        self.ended = asyncio.Event()
        self._transcripts = transcripts
        self._stopped = False
        self._reading: asyncio.Timeout | None = None

    async def earlier(self, limit: int) -> Sequence[Post]:
        return await self._transcripts.earlier(self.visit, self.post, limit)

    async def deliver(self, thread: str, pieces: AsyncIterator[str]) -> Delivered:
        with suppress(TimeoutError):
            try:
                async with asyncio.timeout(0 if self._stopped else None) as self._reading:
                    async for piece in pieces:
                        self.reply += piece
            finally:
                self._reading = None
        return Delivered((self.reply_id,) if self.reply else ())

    async def say(self, thread: str, answer: Answer) -> None:
        self.answers.append(answer)

    async def whisper(self, answer: Answer) -> None:
        self.answers.append(answer)

    async def stop(self) -> None:
        """Cease to read the reply, and wait until what was read has been stored."""
        if self._reading and not self._stopped:
            self._reading.reschedule(0)
        self._stopped = True
        await self.ended.wait()

    async def drafts(self) -> AsyncIterator[str]:
        """Yield the reply so far as it grows, until the exchange ends."""
        shown = ""
        while not self.ended.is_set():
            if self.reply != shown:
                yield (shown := self.reply)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.ended.wait(), FRAME_SECONDS)


class Exchanges:
    def __init__(self, wellkept: Wellkept) -> None:
        self._wellkept = wellkept
        self._recent: dict[str, Exchange] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, visit: Visit, post: Post, files: Sequence[Attachment] = ()) -> Exchange:
        exchange = Exchange(Transcripts(self._wellkept.core), visit, post)
        self._recent[exchange.reply_id] = exchange
        incoming = Incoming(visit.scene.place, post, addressed=True, attachments=tuple(files))
        task = asyncio.create_task(self._run(incoming, exchange))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return exchange

    def get(self, reply_id: str) -> Exchange | None:
        return self._recent.get(reply_id)

    def under_way(self, *chat_ids: int) -> list[Exchange]:
        return [
            exchange
            for exchange in self._recent.values()
            if exchange.visit.scene.channel.id in chat_ids and not exchange.ended.is_set()
        ]

    async def stop_in(self, *chat_ids: int) -> None:
        await asyncio.gather(*(exchange.stop() for exchange in self.under_way(*chat_ids)))

    async def _run(self, incoming: Incoming, exchange: Exchange) -> None:
        try:
            await self._wellkept.receive(incoming, exchange)
        finally:
            exchange.ended.set()
            loop = asyncio.get_running_loop()
            loop.call_later(LINGER_SECONDS, self._recent.pop, exchange.reply_id)
