"""A message's way: take it in, look around it, answer it, and tell its writer what is kept."""

from dataclasses import dataclass, field, replace

from bot.answers import Answer
from bot.chat.intake import Intake, ReceivedMessage
from bot.chat.notices import MASKED, TOO_FAST, Notifier, mode_notice, privacy_notice
from bot.chat.rate_limits import RateLimiter
from bot.chat.thread_context import ThreadContext
from bot.chat.turn import Turns
from bot.context import ChannelContext, SpeakerContext
from bot.directory import Directory
from bot.events import DeliveryError, Incoming, Platform, SpeakerKind
from bot.memory.ephemeral import EphemeralKind
from bot.records import Mode
from bot.store import people
from bot.store.database import Database
from bot.store.locks import NamedLocks
from bot.text.secrets import MASK


@dataclass(frozen=True, slots=True)
class MessageHandler:
    database: Database
    directory: Directory
    intake: Intake
    surroundings: ThreadContext
    pace: RateLimiter
    turns: Turns
    _arrivals: NamedLocks = field(default_factory=NamedLocks)

    async def hear(self, incoming: Incoming, voice: Notifier) -> None:
        place = incoming.place
        # Messages are stored, and their files fetched, in the order in which they came.
        async with self._arrivals.hold(f"{place.space}:{place.channel}:{place.thread}"):
            arrival = await self._receive(incoming, voice)
        if arrival is None:
            return
        await self._answer(arrival, voice)
        if arrival.post.text.count(MASK) > incoming.post.text.count(MASK):
            await voice.whisper(MASKED)
        if notice := await self.first_notice(arrival.visit):
            await voice.whisper(Answer(notice))

    async def first_notice(self, visit: SpeakerContext) -> str:
        """Return the notice of what is kept, unless this person has had it."""
        is_member = visit.speaker.kind is SpeakerKind.HUMAN
        if visit.person.informed or not is_member or visit.scene.space.platform is Platform.API:
            return ""
        async with self.database.write() as session:
            first = await people.mark_informed(session, visit.person.id)
        return privacy_notice(visit.scene, self.turns.models) if first else ""

    async def _receive(self, incoming: Incoming, voice: Notifier) -> ReceivedMessage | None:
        """Return the message if the model is to answer it."""
        scene = await self.directory.scene(incoming.place)
        if scene.channel.mode is Mode.OFF:
            return None
        if scene.channel.unannounced:
            await self._announce(scene, voice)
        arrival = await self.intake.take_in(scene, incoming)
        if arrival is None or not arrival.addressed:
            return None
        if arrival.refusal is None:
            if incoming.unanswerable:
                raise DeliveryError(incoming.unanswerable)
            await self._look_around(arrival, incoming, voice)
            return arrival
        if arrival.refusal is not TOO_FAST or self.pace.should_warn(arrival.visit):
            await voice.say(arrival.visit.scene.thread, arrival.refusal)
        return None

    async def _announce(self, scene: ChannelContext, voice: Notifier) -> None:
        """Say what is kept from now on. Listening does not start until that has been said."""
        mode = scene.channel.mode
        if not mode.keeps_all or await voice.say("", Answer(mode_notice(mode))):
            await self.directory.configure_channel(replace(scene.channel, unannounced=False))

    async def _look_around(
        self, arrival: ReceivedMessage, incoming: Incoming, voice: Notifier
    ) -> None:
        visit, scene = arrival.visit, arrival.visit.scene
        await self.surroundings.passing.catch_up(scene)
        if files := incoming.attachments:
            traits = self.turns.model_for(scene).traits
            if remarks := await self.surroundings.open_files(visit, arrival.post, files, traits):
                await voice.say(scene.thread, Answer("\n".join(remarks)))
        await self.surroundings.read_back(scene, incoming, arrival.conversation, voice.responder)

    async def _answer(self, arrival: ReceivedMessage, voice: Notifier) -> None:
        visit, post = arrival.visit, arrival.post
        if arrival.conversation:
            await self.turns.answer(visit, arrival.conversation, voice)
            return
        exchange = [*self.surroundings.off_record(visit), visit.unkept(post)]
        if not arrival.wants_forgetting:
            self.surroundings.notice(visit.scene, EphemeralKind.OFF_RECORD, post)
        await self.turns.answer_unkept(visit, exchange, voice, arrival.wants_forgetting)
