"""Decides whether a message is for the bot and whether to store it."""

from dataclasses import dataclass, replace
from functools import partial

from bot.access import quoted_if_app
from bot.answers import Answer
from bot.chat.forget_intent import asks_to_forget
from bot.chat.notices import TEXT_WITHHELD, TOO_FAST, TOO_LONG
from bot.chat.thread_context import ThreadContext
from bot.chips.activation import Activation
from bot.clock import Clock
from bot.context import ChannelContext, SpeakerContext
from bot.directory import Directory
from bot.events import Incoming, Post
from bot.memory.conversations import join
from bot.memory.ephemeral import EphemeralKind
from bot.operations.rate_limits import RateLimiter
from bot.records import Conversation, Mode
from bot.sanitize import MESSAGE_LIMIT, sanitize_post, with_file_names
from bot.spending import Spending, cap_notice
from bot.store import channel_history, conversations, messages, tombstones
from bot.store.database import Database, Session
from bot.text.long_texts import on_thread_if_long


@dataclass(frozen=True, slots=True)
class ReceivedMessage:
    """A new message that is meant for the bot, or that it listens to."""

    visit: SpeakerContext
    post: Post
    addressed: bool
    refusal: Answer | None = None
    wants_forgetting: bool = False
    """Worked out only for a message that is off the record."""
    conversation: Conversation | None = None
    """None if the message is not stored."""

    @property
    def is_kept(self) -> bool:
        return not (self.refusal or self.visit.person.paused)


@dataclass(frozen=True, slots=True)
class Intake:
    """Checks a message and stores it in one short transaction."""

    database: Database
    directory: Directory
    activation: Activation
    thread_context: ThreadContext
    rate_limiter: RateLimiter
    spending: Spending
    clock: Clock

    async def receive(self, scene: ChannelContext, incoming: Incoming) -> ReceivedMessage | None:
        """Store a message. Return None for a bystander's message or a redelivery."""
        file_names = [file.name for file in incoming.attachments]
        sanitize = partial(sanitize_post, incoming.post)
        post = await on_thread_if_long(len(incoming.post.text), sanitize)
        post = with_file_names(post, file_names)
        may_answer = self.rate_limiter.may_answer(scene, post)
        if await self.is_addressed(scene, incoming) and may_answer:
            received = await self._store(await self._addressed(scene, incoming, post))
            if received and not (received.refusal or incoming.late):
                self.rate_limiter.count(received.visit)
            return received
        self.thread_context.follow_thread(scene, incoming.post)
        if scene.channel.mode in (Mode.LISTEN, Mode.STORY) and not scene.channel.unannounced:
            visit = await self.directory.visit(scene, post.author)
            return await self._store(ReceivedMessage(visit, post, addressed=False))
        await self._observe(scene, post)
        return None

    async def receive_from_app(self, scene: ChannelContext, incoming: Incoming) -> None:
        """Store an app's post, if this is a `listen` channel."""
        if scene.channel.mode is Mode.OFF:
            return
        self.thread_context.follow_thread(scene, incoming.post)
        post = with_file_names(incoming.post, [file.name for file in incoming.attachments])
        if post.text and scene.channel.mode is Mode.LISTEN and scene.channel.stores_all:
            async with self.database.read(brief=True) as session:
                if (await channel_history.get(session, scene.channel.id)).skips_apps:
                    return
            post = quoted_if_app(scene.settings.access, sanitize_post(post))
            visit = await self.directory.visit(scene, post.author)
            await self._store(ReceivedMessage(visit, post, addressed=False))

    async def find_stored(
        self, scene: ChannelContext, incoming: Incoming
    ) -> ReceivedMessage | None:
        """Return a message that was stored earlier, in the conversation that it joined then."""
        post = sanitize_post(incoming.post)
        async with self.database.read(brief=True) as session:
            stored = (await messages.posted_as(session, scene.channel.id, {post.id})).get(post.id)
            conversation = stored and await conversations.get(session, stored.conversation_id)
        if conversation is None:
            return None
        visit = await self.directory.visit(scene.in_thread(conversation.thread), post.author)
        refusal = await self._refusal(visit, incoming)
        return ReceivedMessage(visit, post, True, refusal, conversation=conversation)

    async def is_addressed(self, scene: ChannelContext, incoming: Incoming) -> bool:
        """Extend the adapter's `addressed` flag with channel modes and one-to-one threads."""
        if incoming.addressed:
            return True
        followed = bool(scene.thread) and await self.thread_context.is_dialogue(
            scene, incoming.post
        )
        invited = followed or scene.channel.mode in (Mode.EVERYTHING, Mode.STORY)
        says_something = bool(incoming.post.text.strip() or incoming.attachments)
        return invited and says_something and not incoming.addresses_others

    async def _addressed(
        self, scene: ChannelContext, incoming: Incoming, post: Post
    ) -> ReceivedMessage:
        if incoming.new_thread and scene.replies_in_threads:
            scene = scene.in_thread(incoming.new_thread)
        visit = await self.directory.visit(scene, post.author)
        # In a story, "Forget the dragon, run!" is a line of dialogue.
        may_ask = visit.person.paused and not scene.story
        wants_forgetting = may_ask and await on_thread_if_long(
            len(post.text), partial(asks_to_forget, post.text)
        )
        return ReceivedMessage(
            visit, post, True, await self._refusal(visit, incoming), wants_forgetting
        )

    async def _refusal(self, visit: SpeakerContext, incoming: Incoming) -> Answer | None:
        if len(incoming.post.text) > MESSAGE_LIMIT:
            return TOO_LONG
        if not incoming.late and self.rate_limiter.too_fast(visit):
            return TOO_FAST
        if incoming.text_withheld:
            return TEXT_WITHHELD
        cap = await self.spending.cap_reached(visit.scene.space.id, visit.person.id)
        return cap_notice(cap, visit.zone) if cap else None

    async def _store(self, received: ReceivedMessage) -> ReceivedMessage | None:
        scene = received.visit.scene
        matches = await self.activation.match(scene, received.post.text)
        async with self.database.write(brief=True, space_id=scene.space.id) as session:
            ids = {received.post.id, tombstones.of_refusal(received.post.id)}
            if await tombstones.seen_among(session, scene.channel.id, ids):
                return None
            conversation = await self._insert(session, received)
            await self.activation.fire(session, scene, matches, self.clock())
        return replace(received, conversation=conversation)

    async def _insert(self, session: Session, received: ReceivedMessage) -> Conversation | None:
        visit, scene, post = received.visit, received.visit.scene, received.post
        if received.addressed and scene.thread:
            await conversations.join_thread(session, scene.channel.id, scene.thread, visit.identity)
        if not received.is_kept:
            # A refused post is not off the record, so it can still be saved, learned or imported.
            key = post.id if visit.person.paused else tombstones.of_refusal(post.id)
            await tombstones.add(session, scene.channel.id, [key])
            return None
        conversation = await join(session, scene, self.clock())
        await messages.add(session, conversation, post, visit.person.id, waiting=received.addressed)
        return conversation

    async def _observe(self, scene: ChannelContext, post: Post) -> None:
        if scene.settings.chat.bystander_messages:
            self.thread_context.cache_post(scene, EphemeralKind.NEARBY, post)
        if matches := await self.activation.match(scene, post.text):
            async with self.database.write() as session:
                await self.activation.fire(session, scene, matches, self.clock())
