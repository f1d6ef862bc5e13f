"""The interface that adapters use."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from bot.access import admits, is_app, listens_to_app
from bot.answers import Answer
from bot.chat.api_replies import chat
from bot.chat.notices import Notifier
from bot.chat.public_question import ask_in_public
from bot.chat.retry import retry
from bot.commands.dispatch import Commands
from bot.commands.request import Call
from bot.core import Core
from bot.downtime.scheduling import resync
from bot.errors import report_error
from bot.events import DeliveryError, Incoming, Place, Responder, SpeakerKind
from bot.store import tombstones


class Wellkept:
    """Routes messages to commands or to the chat pipeline."""

    def __init__(self, core: Core) -> None:
        self.core = core
        self.settings = core.settings
        self.connections = core.connections
        self.operations = core.operations
        self.commands = Commands(core)
        self.answer_api = partial(chat, core.handler)
        self.ask_in_public = partial(ask_in_public, core.turns)
        self.uploaded_exports = core.uploaded_exports
        self.platform_sync = core.platform_sync
        self.history_sources = core.history_sources
        self.outboxes = core.outboxes
        self.resync = partial(resync, core)
        self.worker = core.worker
        self._in_progress: set[asyncio.Future[None]] = set()

    async def receive(self, incoming: Incoming, responder: Responder) -> None:
        """Handle a message. Ignores redeliveries, and reports errors instead of raising them."""
        notifier = Notifier(responder, self.settings.commands)
        with self.under_way(addressed=incoming.addressed):
            try:
                await self._handle(incoming, notifier)
            except Exception as error:
                self.core.traffic.failed(error)
                notice = Answer(report_error(error, "handling a message"), failed=True)
                if is_app(self.settings.access, incoming.post.author):
                    return
                if isinstance(error, DeliveryError):
                    await notifier.whisper(notice)
                elif incoming.addressed:
                    await notifier.say(incoming.place.thread, notice)

    @contextmanager
    def under_way(self, *, addressed: bool = True) -> Iterator[None]:
        """Track the block as one message in progress, which `settle` waits for."""
        started, done = time.monotonic(), asyncio.get_running_loop().create_future()
        self._in_progress.add(done)
        try:
            yield
        finally:
            self._in_progress.discard(done)
            done.set_result(None)
            if addressed:
                self.core.traffic.handled(time.monotonic() - started)

    async def end_conversation(self, place: Place) -> bool:
        """End any open conversation there, and queue it for archiving."""
        return await self.core.conversations.end(await self.core.directory.scene(place))

    async def settle(self, seconds: float) -> None:
        """Wait for replies in progress, before shutdown."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._in_progress:
                    await asyncio.wait(self._in_progress)

    async def _handle(self, incoming: Incoming, notifier: Notifier) -> None:
        post = incoming.post
        await self.platform_sync.before_message(incoming.place)
        if self.commands.is_command(post.text):
            if post.author.kind is SpeakerKind.HUMAN and incoming.addressed:
                await self._run_typed(incoming, notifier)
        elif incoming.retry_of:
            core = self.core
            visit = await core.directory.visit(
                await core.directory.scene(incoming.place), post.author
            )
            await retry(core.turns, visit, incoming.retry_of, notifier)
        elif admits(self.settings.access, incoming.place, post.author):
            await self.core.handler.handle(incoming, notifier)
        elif listens_to_app(self.settings.access, incoming.place, post.author):
            await self.core.handler.handle_app(incoming)
        else:
            await self.core.directory.note_denied(incoming.place, post.author)

    async def _run_typed(self, incoming: Incoming, notifier: Notifier) -> None:
        """Run a command typed as a message. The message is never stored."""
        post = incoming.post
        channel = (await self.core.directory.scene(incoming.place)).channel
        async with self.core.database.write() as session:
            if await tombstones.was_seen(session, channel.id, post.id):
                return
            await tombstones.add(session, channel.id, [post.id])
        file = incoming.attachments[0] if incoming.attachments else None
        call = Call(incoming.place, post.author, post.text, {}, file, notifier.responder.reader)
        call = replace(call, files=incoming.attachments, post=post)
        await notifier.whisper(await self.commands.run(call))
