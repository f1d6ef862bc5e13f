"""Handles a message: stores it, loads its context, replies, and sends privacy notices."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from bot.answers import Answer
from bot.chat.intake import Intake, ReceivedMessage
from bot.chat.notices import MASKED, TOO_FAST, Notifier
from bot.chat.thread_context import ThreadContext
from bot.chat.turn import Turns
from bot.context import ChannelContext, SpeakerContext
from bot.directory import Directory
from bot.events import DeliveryError, Incoming, Place
from bot.memory.ephemeral import EphemeralKind
from bot.operations.privacy_notice import first_notice, notice_undelivered
from bot.operations.rate_limits import RateLimiter
from bot.operations.spaces import mode_notice
from bot.records import Mode
from bot.store.database import Database
from bot.store.locks import NamedLocks
from bot.text.secrets import MASK


@dataclass(frozen=True, slots=True)
class MessageHandler:
    """Runs the chat pipeline for each message."""

    database: Database
    directory: Directory
    intake: Intake
    thread_context: ThreadContext
    rate_limiter: RateLimiter
    turns: Turns
    _arrivals: NamedLocks = field(default_factory=NamedLocks)

    async def handle(self, incoming: Incoming, notifier: Notifier) -> None:
        if received := await self._receive_in_order(incoming, notifier):
            await self._respond(received, incoming, notifier)

    async def handle_app(self, incoming: Incoming) -> None:
        """Take note of an app's post, such as an alert. It is never answered."""
        async with self._arrivals.hold(_arrival_lock(incoming.place)):
            await self.intake.receive_from_app(await self.directory.scene(incoming.place), incoming)

    async def handle_late(self, missed: Sequence[tuple[Incoming, Notifier]]) -> None:
        """Store one person's unanswered messages in one thread, then answer them together."""
        responses = []
        for incoming, notifier in missed:
            if received := await self._receive_in_order(incoming, notifier):
                responses.append(partial(self._respond, received, incoming, notifier))
                if received.conversation is None:  # It cannot wait, since it is not stored.
                    await responses.pop()()
        # The first turn takes all that wait in its conversation, and replies to the newest.
        for respond in reversed(responses):
            await respond()

    async def _receive_in_order(
        self, incoming: Incoming, notifier: Notifier
    ) -> ReceivedMessage | None:
        # Store messages and fetch their files in arrival order.
        async with self._arrivals.hold(_arrival_lock(incoming.place)):
            return await self._receive(incoming, notifier)

    async def _respond(
        self, received: ReceivedMessage, incoming: Incoming, notifier: Notifier
    ) -> None:
        await self._answer(received, notifier)
        if received.post.text.count(MASK) > incoming.post.text.count(MASK):
            await notifier.whisper(MASKED)
        if notice := await self.first_notice(received.visit):
            again = partial(notice_undelivered, self.database, received.visit)
            answer = Answer(notice, public=True, on_undelivered=again)
            await notifier.whisper(answer, received.visit.scene.thread)

    async def first_notice(self, visit: SpeakerContext) -> str:
        """Return the privacy notice, unless this person has seen it."""
        return await first_notice(self.database, self.turns.models, visit)

    async def _receive(self, incoming: Incoming, notifier: Notifier) -> ReceivedMessage | None:
        """Return the message if it needs a reply."""
        scene = await self.directory.scene(incoming.place)
        if scene.channel.mode is Mode.OFF:
            return None
        if scene.channel.unannounced:
            await self._announce(scene, notifier)
        received = await self.intake.receive(scene, incoming)
        if received is None and (incoming.late or incoming.addressed_by_edit):
            received = await self.intake.find_stored(scene, incoming)
            if received and not await self.turns.requeue(received.visit.scene, incoming.post.id):
                return None
        if received is None or not received.addressed:
            return None
        if received.refusal is None:
            if incoming.unanswerable:
                raise DeliveryError(incoming.unanswerable)
            await self._load_context(received, incoming, notifier)
            return received
        if received.refusal is not TOO_FAST or self.rate_limiter.should_warn(received.visit):
            await notifier.say(received.visit.scene.thread, received.refusal)
        return None

    async def _announce(self, scene: ChannelContext, notifier: Notifier) -> None:
        """Announce the channel's mode. Listening starts only after the announcement."""
        mode = scene.channel.mode
        if not mode.keeps_all or await notifier.say("", Answer(mode_notice(mode))):
            await self.directory.configure_channel(replace(scene.channel, unannounced=False))

    async def _load_context(
        self, received: ReceivedMessage, incoming: Incoming, notifier: Notifier
    ) -> None:
        visit, scene = received.visit, received.visit.scene
        await self.thread_context.ephemeral.catch_up(scene)
        traits = self.turns.model_for(scene).traits
        if files := incoming.attachments:
            remarks = await self.thread_context.open_files(visit, received.post, files, traits)
            if remarks:
                await notifier.say(scene.thread, Answer("\n".join(remarks)))
        await self.thread_context.load_earlier(
            scene, incoming, received.conversation, notifier.responder
        )
        await self.thread_context.open_earlier_files(scene, incoming, traits)

    async def _answer(self, received: ReceivedMessage, notifier: Notifier) -> None:
        visit, post = received.visit, received.post
        if received.conversation:
            await self.turns.answer(visit, received.conversation, notifier)
            return
        exchange = [*self.thread_context.off_record(visit), visit.unkept(post)]
        self.thread_context.cache_post(visit.scene, EphemeralKind.OFF_RECORD, post)
        await self.turns.answer_unkept(visit, exchange, notifier, received.wants_forgetting)


def _arrival_lock(place: Place) -> str:
    return f"{place.space}:{place.channel}:{place.thread}"
