"""What lies around a message: its thread, what it replies to, its files, and bystanders' talk."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.chat.attachments import read_files
from bot.context import ChannelContext, SpeakerContext, identity_of
from bot.errors import report_error
from bot.events import Attachment, DeliveryError, Incoming, Platform, Post, Responder, SpeakerKind
from bot.llm.model import Traits
from bot.memory.ephemeral import EphemeralKind, EphemeralPost, EphemeralStore
from bot.records import Conversation, Message
from bot.sanitize import sanitize_post
from bot.store import conversations, messages
from bot.store.database import Database
from bot.text.cleaning import shortened

EARLIER_POSTS = 40
POST_CHARACTERS = 4000


@dataclass(frozen=True, slots=True)
class ThreadContext:
    database: Database
    ephemeral: EphemeralStore

    def notice(self, scene: ChannelContext, seen: EphemeralKind, post: Post) -> None:
        """Hold a post for a while, without storing it."""
        brief = replace(post, text=shortened(post.text, POST_CHARACTERS))
        self.ephemeral.add(
            scene, EphemeralPost(seen, brief, identity_of(scene.space.platform, post.author))
        )

    async def is_dialogue(self, scene: ChannelContext, post: Post) -> bool:
        """Tell whether a thread is between the bot and this writer. Anybody else ends that."""
        writer = identity_of(scene.space.platform, post.author)
        async with self.database.read(brief=True) as session:
            partner = await conversations.partner_in(session, scene.channel.id, scene.thread)
        if partner and partner != writer:
            await self._end_dialogue(scene)
        return partner == writer

    async def open_files(
        self, visit: SpeakerContext, post: Post, attachments: Sequence[Attachment], traits: Traits
    ) -> list[str]:
        """Hold a post's files, and return a sentence for each that cannot be used."""
        files = await read_files(attachments, traits)
        held_post = EphemeralPost(
            EphemeralKind.FILES, post, visit.identity, files.documents, files.media
        )
        self.ephemeral.add(visit.scene, held_post)
        return files.remarks

    async def read_back(
        self,
        scene: ChannelContext,
        incoming: Incoming,
        conversation: Conversation | None,
        responder: Responder,
    ) -> None:
        """Read the thread or reply chain that a message leans on, if the history lacks it."""
        if not await self._leans_on_more(scene, incoming, conversation):
            return
        try:
            earlier = await responder.earlier(EARLIER_POSTS)
        except DeliveryError as error:
            report_error(error, "reading earlier messages")
            return
        for post in earlier:
            self.notice(scene, EphemeralKind.LEANED_ON, sanitize_post(post))
        humans = {post.author.key for post in earlier if post.author.kind is SpeakerKind.HUMAN}
        if scene.thread and humans - {incoming.post.author.key}:
            await self._end_dialogue(scene)

    def off_record(self, visit: SpeakerContext) -> list[Message]:
        """Return the person's off-the-record exchange here so far."""
        return [
            visit.unkept(held_post.post)
            for held_post in self.ephemeral.at(visit.scene)
            if held_post.seen is EphemeralKind.OFF_RECORD and held_post.identity == visit.identity
        ]

    async def _leans_on_more(
        self, scene: ChannelContext, incoming: Incoming, conversation: Conversation | None
    ) -> bool:
        resumable = incoming.place.thread or scene.space.platform is Platform.LOCAL
        if resumable and not (conversation and conversation.turns):
            return True
        target = incoming.post.replies_to
        read = {
            one.post.id for one in self.ephemeral.at(scene) if one.seen is EphemeralKind.LEANED_ON
        }
        if not target or target in read:
            return False
        async with self.database.read() as session:
            stored = (await messages.posted_as(session, scene.channel.id, {target})).get(target)
        return not (stored and conversation and stored.conversation_id == conversation.id)

    async def _end_dialogue(self, scene: ChannelContext) -> None:
        async with self.database.write() as session:
            await conversations.join_thread(session, scene.channel.id, scene.thread, "")
