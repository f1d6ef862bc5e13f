"""Loads a message's context: its thread, reply chain, files and nearby posts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.chat.attachments import read_files
from bot.context import ChannelContext, SpeakerContext, identity_of
from bot.errors import report_error
from bot.events import Attachment, DeliveryError, Incoming, Platform, Post, Responder, SpeakerKind
from bot.llm.model import Traits
from bot.memory.ephemeral import THREAD_POSTS_LIMIT, EphemeralKind, EphemeralPost, EphemeralStore
from bot.records import Conversation, Message
from bot.sanitize import sanitize_post
from bot.store import conversations, messages
from bot.store.database import Database
from bot.text.cleaning import shortened

EARLIER_POSTS = 40
POST_CHARACTERS = 4000


@dataclass(frozen=True, slots=True)
class ThreadContext:
    """Fills the ephemeral store from the platform."""

    database: Database
    ephemeral: EphemeralStore

    def cache_post(
        self, scene: ChannelContext, kind: EphemeralKind, post: Post, *, before_a_gap: bool = False
    ) -> None:
        """Cache a post without storing it."""
        brief = replace(post, text=shortened(post.text, POST_CHARACTERS))
        author = identity_of(scene.space.platform, post.author)
        self.ephemeral.add(scene, EphemeralPost(kind, brief, author, before_a_gap=before_a_gap))

    async def is_dialogue(self, scene: ChannelContext, post: Post) -> bool:
        """Return whether a thread has only the bot and this author. Anyone else ends that."""
        writer = identity_of(scene.space.platform, post.author)
        async with self.database.read(brief=True) as session:
            partner = await conversations.partner_in(session, scene.channel.id, scene.thread)
        if partner and partner != writer:
            await self._end_dialogue(scene)
        return partner == writer

    async def open_files(
        self, visit: SpeakerContext, post: Post, attachments: Sequence[Attachment], traits: Traits
    ) -> list[str]:
        """Cache a post's files, and return a notice for each one that cannot be used."""
        files = await read_files(attachments, traits)
        # The files stay in reach, for somebody who asks a moment later to keep them.
        post = replace(post, files=tuple(attachments))
        held_post = EphemeralPost(
            EphemeralKind.FILES, post, visit.identity, files.documents, files.media
        )
        if not visit.scene.space.platform.has_dms:
            held_post = replace(held_post, upload_bytes=sum(file.size for file in post.files))
        self.ephemeral.add(visit.scene, held_post)
        return files.remarks

    async def load_earlier(
        self,
        scene: ChannelContext,
        incoming: Incoming,
        conversation: Conversation | None,
        responder: Responder,
    ) -> None:
        """Fetch the message's thread or reply chain, if the history lacks it."""
        if not await self._needs_earlier(scene, incoming, conversation):
            return
        try:
            thread, reader = incoming.place.thread, responder.reader
            earlier = await responder.earlier(THREAD_POSTS_LIMIT if thread else EARLIER_POSTS)
            lacks_opening = thread and earlier and all(post.id != thread for post in earlier)
            opening = await reader.find(thread) if reader and lacks_opening else None
        except DeliveryError as error:
            report_error(error, "reading earlier messages")
            return
        if first := opening[1] if opening else next(iter(earlier), None):
            gap = bool(lacks_opening) and len(earlier) >= THREAD_POSTS_LIMIT - 1
            self.cache_post(scene, EphemeralKind.LEANED_ON, sanitize_post(first), before_a_gap=gap)
        for post in earlier if opening else earlier[1:]:
            self.cache_post(scene, EphemeralKind.LEANED_ON, sanitize_post(post))
        humans = {post.author.key for post in earlier if post.author.kind is SpeakerKind.HUMAN}
        if scene.thread and humans - {incoming.post.author.key}:
            await self._end_dialogue(scene)

    def off_record(self, visit: SpeakerContext) -> list[Message]:
        """Return the person's off-the-record exchange here so far."""
        return [
            visit.unkept(held_post.post)
            for held_post in self.ephemeral.at(visit.scene)
            if held_post.kind is EphemeralKind.OFF_RECORD and held_post.identity == visit.identity
        ]

    async def _needs_earlier(
        self, scene: ChannelContext, incoming: Incoming, conversation: Conversation | None
    ) -> bool:
        resumable = incoming.place.thread or scene.space.platform is Platform.LOCAL
        if resumable and not (conversation and conversation.turns):
            return True
        target = incoming.post.replies_to
        cached = self.ephemeral.at(scene)
        read = {held.post.id for held in cached if held.kind is EphemeralKind.LEANED_ON}
        if not target or target in read:
            return False
        async with self.database.read() as session:
            stored = (await messages.posted_as(session, scene.channel.id, {target})).get(target)
        return not (stored and conversation and stored.conversation_id == conversation.id)

    async def _end_dialogue(self, scene: ChannelContext) -> None:
        async with self.database.write() as session:
            await conversations.join_thread(session, scene.channel.id, scene.thread, "")
