"""A message's way in: who it is for, whether it is kept, and which chips it fires."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.answers import Answer
from bot.chat.attachments import read_files
from bot.chat.conversations import join
from bot.chat.notices import TOO_FAST, cap_notice, mode_notice, privacy_notice
from bot.chat.pace import Pace
from bot.chat.turn import Turns
from bot.chat.voice import Voice
from bot.chat.wishes import asks_to_forget
from bot.chips.activation import Activation
from bot.clock import Clock
from bot.directory import Directory
from bot.events import DeliveryError, Incoming, Platform, Post, SpeakerKind
from bot.faults import explained
from bot.memory.passing import Glimpse, Passing, Seen
from bot.naming import renamed
from bot.posts import MESSAGE_LIMIT, fit_to_keep
from bot.records import Conversation, Message, Mode
from bot.scene import Scene, Visit, identity_of
from bot.spending import Spending
from bot.store import conversations, messages, people
from bot.store.database import Database
from bot.store.locks import NamedLocks
from bot.text.cleaning import one_line, shortened
from bot.text.secrets import MASK

EARLIER_POSTS = 40
TOO_LONG = Answer(f"I read messages of up to {MESSAGE_LIMIT:,} characters.", failed=True)
MASKED = Answer("That message held something shaped like a credential, which I did not keep.")


@dataclass(frozen=True, slots=True)
class _Accepted:
    """A message that is to be answered. It is in no conversation if it is off the record."""

    visit: Visit
    post: Post
    conversation: Conversation | None
    refusal: Answer | None


@dataclass(frozen=True, slots=True)
class Listener:
    database: Database
    directory: Directory
    activation: Activation
    passing: Passing
    pace: Pace
    spending: Spending
    turns: Turns
    clock: Clock
    _arrivals: NamedLocks = field(default_factory=NamedLocks)

    async def hear(self, incoming: Incoming, voice: Voice) -> None:
        place = incoming.place
        # Messages are stored in the order in which they came.
        async with self._arrivals.hold(f"{place.space}:{place.channel}:{place.thread}"):
            scene = await self.directory.scene(place)
            if scene.channel.unannounced:
                scene = await self._announce(scene, voice)
            accepted = await self._take_in(scene, incoming)
        if accepted is None:
            return
        visit = accepted.visit
        if accepted.refusal:
            if accepted.refusal is not TOO_FAST or self.pace.should_warn(visit):
                await voice.say(visit.scene.thread, accepted.refusal)
            return
        await self._look_around(incoming, accepted, voice)
        if accepted.conversation:
            await self.turns.answer(visit, accepted.conversation, voice)
        else:
            await self.turns.answer_unkept(visit, self._exchange(visit, accepted.post), voice)
        if accepted.post.text.count(MASK) > incoming.post.text.count(MASK):
            await voice.whisper(MASKED)
        if notice := await self.first_notice(visit):
            await voice.whisper(Answer(notice))

    async def first_notice(self, visit: Visit) -> str:
        """Return the notice of what is kept, the first time that it is asked for for a person."""
        is_member = visit.speaker.kind is SpeakerKind.HUMAN
        if visit.person.informed or not is_member or visit.scene.space.platform is Platform.API:
            return ""
        async with self.database.write() as session:
            first = await people.mark_informed(session, visit.person.id)
        return privacy_notice(visit.scene, self.turns.models) if first else ""

    async def _announce(self, scene: Scene, voice: Voice) -> Scene:
        """Say what is kept from now on. Listening starts with the next message."""
        if scene.channel.mode.keeps_all:
            await voice.responder.say(
                "", renamed(Answer(mode_notice(scene.channel.mode)), voice.roots)
            )
        await self.directory.configure_channel(replace(scene.channel, unannounced=False))
        listening = scene.channel.mode is Mode.LISTEN
        return (
            replace(scene, channel=replace(scene.channel, mode=Mode.MENTIONS))
            if listening
            else scene
        )

    async def _take_in(self, scene: Scene, incoming: Incoming) -> _Accepted | None:
        if scene.channel.mode is Mode.OFF:
            return None
        post = _with_file_names(fit_to_keep(incoming.post), incoming)
        may_speak = self.pace.lets_speak(scene, post)
        addressed = await self._is_addressed(scene, incoming) and may_speak
        if not addressed and scene.channel.mode not in (Mode.LISTEN, Mode.STORY):
            await self._overhear(scene, post)
            return None
        if addressed and incoming.new_thread and not (scene.channel.flat or scene.story):
            scene = scene.in_thread(incoming.new_thread)
        visit = await self.directory.visit(scene, post.author)
        refusal = await self._refusal(visit, incoming) if addressed else None
        keep = not (refusal or visit.person.paused or (addressed and asks_to_forget(post.text)))
        matches, now = await self.activation.match(scene, post.text), self.clock()
        async with self.database.write() as session:
            if await messages.was_seen(session, scene.channel.id, post.id):
                return None
            conversation = await join(session, scene, now) if keep else None
            if conversation:
                await messages.add(session, conversation, post, visit.person.id, waiting=addressed)
            else:
                await messages.never_keep(session, scene.channel.id, [post.id])
            if addressed and scene.thread:
                await conversations.join_thread(
                    session, scene.channel.id, scene.thread, visit.identity
                )
            await self.activation.fire(session, scene, matches, now)
        if addressed and not refusal:
            self.pace.count(visit)
        return _Accepted(visit, post, conversation, refusal) if addressed else None

    async def _is_addressed(self, scene: Scene, incoming: Incoming) -> bool:
        """Add channel modes, and threads that are a dialogue, to the adapter's word."""
        invited = scene.channel.mode in (Mode.EVERYTHING, Mode.STORY)
        if scene.thread and not incoming.addressed:
            writer = identity_of(scene.space.platform, incoming.post.author)
            async with self.database.read() as session:
                partner = await conversations.partner_in(session, scene.channel.id, scene.thread)
            if partner and partner != writer:
                await self._crowd(scene)
            invited = invited or partner == writer
        says_something = bool(incoming.post.text.strip() or incoming.attachments)
        return incoming.addressed or (invited and says_something and not incoming.addresses_others)

    async def _crowd(self, scene: Scene) -> None:
        async with self.database.write() as session:
            await conversations.join_thread(session, scene.channel.id, scene.thread, "")

    async def _overhear(self, scene: Scene, post: Post) -> None:
        if scene.settings.chat.bystander_messages:
            self._glimpse(scene, Seen.NEARBY, post)
        if matches := await self.activation.match(scene, post.text):
            async with self.database.write() as session:
                await self.activation.fire(session, scene, matches, self.clock())

    async def _refusal(self, visit: Visit, incoming: Incoming) -> Answer | None:
        if len(incoming.post.text) > MESSAGE_LIMIT:
            return TOO_LONG
        if self.pace.too_fast(visit):
            return TOO_FAST
        cap = await self.spending.cap_reached(visit.scene.space.id, visit.person.id)
        return cap_notice(cap, visit.zone) if cap else None

    async def _look_around(self, incoming: Incoming, accepted: _Accepted, voice: Voice) -> None:
        """Fetch the message's files, and the thread or reply chain that it leans on."""
        scene, post = accepted.visit.scene, accepted.post
        if incoming.attachments:
            files = await read_files(incoming.attachments, self.turns.model_for(scene).traits)
            glimpse = Glimpse(
                Seen.FILES, post, accepted.visit.identity, files.documents, files.media
            )
            self.passing.add(scene, glimpse)
            if files.remarks:
                await voice.say(scene.thread, Answer("\n".join(files.remarks)))
        if not await self._leans_on_more(incoming, accepted):
            return
        try:
            earlier = await voice.responder.earlier(EARLIER_POSTS)
        except DeliveryError as error:
            explained(error, "reading earlier messages")
            return
        for one in earlier:
            self._glimpse(scene, Seen.LEANED_ON, fit_to_keep(one))
        humans = {one.author.key for one in earlier if one.author.kind is SpeakerKind.HUMAN}
        if scene.thread and humans - {post.author.key}:
            await self._crowd(scene)

    async def _leans_on_more(self, incoming: Incoming, accepted: _Accepted) -> bool:
        scene, conversation = accepted.visit.scene, accepted.conversation
        resumable = incoming.place.thread or scene.space.platform is Platform.LOCAL
        if resumable and not (conversation and conversation.turns):
            return True
        target = incoming.post.replies_to
        glimpses = self.passing.at(scene)
        if not target or any(
            one.post.id == target and one.seen is Seen.LEANED_ON for one in glimpses
        ):
            return False
        async with self.database.read() as session:
            stored = (await messages.posted_as(session, scene.channel.id, {target})).get(target)
        return not (stored and conversation and stored.conversation_id == conversation.id)

    def _glimpse(self, scene: Scene, seen: Seen, post: Post) -> None:
        brief = replace(post, text=shortened(post.text, 4000))
        glimpse = Glimpse(seen, brief, identity_of(scene.space.platform, post.author))
        self.passing.add(scene, glimpse)

    def _exchange(self, visit: Visit, post: Post) -> Sequence[Message]:
        """Return the person's off-the-record lines here, ending with this one."""
        scene = visit.scene
        glimpses = self.passing.at(scene) if visit.person.paused else []
        posts = [
            g.post for g in glimpses if g.seen is Seen.OFF_RECORD and g.identity == visit.identity
        ]
        if not asks_to_forget(post.text):
            self._glimpse(scene, Seen.OFF_RECORD, post)
        return [visit.unkept(one) for one in (*posts, post)]


def _with_file_names(post: Post, incoming: Incoming) -> Post:
    names = ", ".join(shortened(one_line(one.name), 100) for one in incoming.attachments[:10])
    return replace(post, text=f"{post.text}\n[attached: {names}]".strip()) if names else post
