"""Loads a message's context: its thread, reply chain, files and nearby posts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.access import is_app
from bot.chat.attachments import read_files
from bot.context import ChannelContext, SpeakerContext, identity_of
from bot.errors import report_error
from bot.events import Attachment, DeliveryError, Incoming, Platform, Post, Responder, SpeakerKind
from bot.llm.model import Traits
from bot.memory.ephemeral import THREAD_POSTS_LIMIT, EphemeralKind, EphemeralPost, EphemeralStore
from bot.memory.write_rules import paused_posts
from bot.records import Conversation, Message
from bot.sanitize import sanitize_post, with_file_names
from bot.store import conversations, messages, tombstones
from bot.store.database import Database
from bot.store.locks import NamedLocks
from bot.text.cleaning import shortened

EARLIER_POSTS = 40
POST_CHARACTERS = 4000
POSTS_WITH_FILES = 2
"""How many posts' files a prompt holds."""


@dataclass(frozen=True, slots=True)
class ThreadContext:
    """Fills the ephemeral store from the platform."""

    database: Database
    ephemeral: EphemeralStore
    _opening: NamedLocks = field(default_factory=NamedLocks)

    def cache_post(
        self, scene: ChannelContext, kind: EphemeralKind, post: Post, *, before_a_gap: bool = False
    ) -> None:
        """Cache a post without storing it."""
        brief = replace(post, text=shortened(post.text, POST_CHARACTERS))
        author = identity_of(scene.space.platform, post.author)
        self.ephemeral.add(scene, EphemeralPost(kind, brief, author, before_a_gap=before_a_gap))

    def follow_thread(self, scene: ChannelContext, post: Post) -> None:
        """Cache a file or an app's post in a thread, which is fetched only for its first reply."""
        if scene.thread and (post.files or is_app(scene.settings.access, post.author)):
            self._cache_earlier(scene, post)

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
        # One file at a time for each person, so that nobody can fill the threads or the memory.
        async with self._opening.hold(visit.identity):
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

    async def open_earlier_files(
        self, scene: ChannelContext, incoming: Incoming, traits: Traits
    ) -> None:
        """Read the latest files in a thread. Nobody asked for these, so a failure is quiet."""
        cached = self.ephemeral.at(scene) if scene.thread else []
        earlier = [h for h in cached if h.kind is EphemeralKind.LEANED_ON and h.post.files]
        opened = {held.post.id for held in cached if held.kind is EphemeralKind.FILES}
        if incoming.attachments and not incoming.post.files:  # They are its reply target's.
            opened.add(incoming.post.replies_to)
        latest = sorted(earlier, key=lambda held: held.post.sent_at)[-POSTS_WITH_FILES:]
        for held in (held for held in latest if held.post.id not in opened):
            async with self.database.read(brief=True) as session:
                key = {tombstones.of_files(held.post.id)}
                is_forgotten = await tombstones.among(session, scene.channel.id, key)
                if is_forgotten or await paused_posts(session, scene.space.platform, [held.post]):
                    continue
            files = await read_files(held.post.files, traits)
            read = replace(held, documents=files.documents, media=files.media)
            self.ephemeral.add(scene, replace(read, kind=EphemeralKind.FILES))

    async def load_earlier(
        self,
        scene: ChannelContext,
        incoming: Incoming,
        conversation: Conversation | None,
        responder: Responder,
    ) -> None:
        """Fetch the message's thread or reply chain, if the history lacks it."""
        try:
            if not await self._needs_earlier(scene, incoming, conversation):
                await self._reload_alert(scene, incoming, conversation, responder)
                return
            thread, reader = incoming.place.thread, responder.reader
            earlier = await responder.earlier(THREAD_POSTS_LIMIT if thread else EARLIER_POSTS)
            lacks_opening = thread and earlier and all(post.id != thread for post in earlier)
            opening = await reader.find(thread) if reader and lacks_opening else None
        except DeliveryError as error:
            report_error(error, "reading earlier messages")
            return
        if first := opening[1] if opening else next(iter(earlier), None):
            gap = bool(lacks_opening) and len(earlier) >= THREAD_POSTS_LIMIT - 1
            self._cache_earlier(scene, first, before_a_gap=gap)
        for post in earlier if opening else earlier[1:]:
            self._cache_earlier(scene, post)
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

    def _cache_earlier(
        self, scene: ChannelContext, post: Post, *, before_a_gap: bool = False
    ) -> None:
        named = with_file_names(post, [file.name for file in post.files])
        self.cache_post(
            scene, EphemeralKind.LEANED_ON, sanitize_post(named), before_a_gap=before_a_gap
        )

    async def _reload_alert(
        self,
        scene: ChannelContext,
        incoming: Incoming,
        conversation: Conversation | None,
        responder: Responder,
    ) -> None:
        """Fetch an app's post that opened the thread again, once an edit or its age evicted it."""
        thread, cached = incoming.place.thread, self.ephemeral.at(scene)
        if not thread or any(held.post.id == thread for held in cached):
            return
        if await self._is_stored_in(conversation, scene, thread):
            return
        earlier = await responder.earlier(THREAD_POSTS_LIMIT)
        opening = next((post for post in earlier if post.id == thread), None)
        if opening is None or not is_app(scene.settings.access, opening.author):
            # An empty entry, so that the next reply does not fetch the thread again.
            opening = replace(incoming.post, id=thread, text="", files=())
        self._cache_earlier(scene, opening)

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
        return not await self._is_stored_in(conversation, scene, target)

    async def _is_stored_in(
        self, conversation: Conversation | None, scene: ChannelContext, post_id: str
    ) -> bool:
        async with self.database.read(brief=True) as session:
            stored = (await messages.posted_as(session, scene.channel.id, {post_id})).get(post_id)
        return bool(stored and conversation and stored.conversation_id == conversation.id)

    async def _end_dialogue(self, scene: ChannelContext) -> None:
        async with self.database.write() as session:
            await conversations.join_thread(session, scene.channel.id, scene.thread, "")
