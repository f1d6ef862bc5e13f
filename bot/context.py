"""The stored channel and speaker that a request applies to."""

from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from bot.access import denied_members
from bot.audience import Audience, Reach, own_channel_reaches, reach_of
from bot.clock import first_zone
from bot.config.settings import Settings
from bot.events import Place, Platform, Post, Speaker, SpeakerKind, Visibility
from bot.records import Channel, Message, Mode, Person, Space


def identity_of(platform: Platform, speaker: Speaker) -> str:
    return f"{platform}:{speaker.key}"


def audience_of(
    channel: Channel, speaker_id: int | None, denied: frozenset[str] = frozenset()
) -> Audience:
    """Return the audience of a reply in this channel, as it is now."""
    inside = channel.visibility is not Visibility.EXTERNAL and not channel.guests
    return Audience(
        channel_id=channel.id,
        home_reaches=own_channel_reaches(channel.visibility),
        open_space_id=channel.space_id if inside else None,
        confidant_id=channel.owner_id if channel.visibility is Visibility.DM else None,
        speaker_id=speaker_id,
        denied=denied,
    )


@dataclass(frozen=True, slots=True)
class ChannelContext:
    """A place, with its stored space, channel and settings."""

    place: Place
    space: Space
    channel: Channel
    settings: Settings

    @property
    def thread(self) -> str:
        return self.place.thread

    @property
    def story(self) -> bool:
        return self.channel.mode is Mode.STORY

    @property
    def is_dm(self) -> bool:
        return self.channel.visibility is Visibility.DM

    @property
    def is_chat(self) -> bool:
        """Whether every message here is for the bot: in a DM, a project or an API space."""
        return self.is_dm or not self.space.platform.has_dms

    @property
    def replies_in_threads(self) -> bool:
        """Whether a reply opens a thread, on a platform that allows it."""
        return not (self.channel.flat or self.story)

    @property
    def reach(self) -> Reach:
        """The reach of new content here."""
        return reach_of(self.channel.visibility, story=self.story)

    @property
    def sees_space(self) -> bool:
        return audience_of(self.channel, None).open_space_id is not None

    @property
    def idle_seconds(self) -> int:
        return self.channel.idle_seconds or self.settings.memory.idle_seconds

    @property
    def persona(self) -> str:
        return self.channel.persona or self.space.persona or "default"

    @property
    def bot_name(self) -> str:
        """The persona's name, or else the bot's own."""
        return self.settings.chat.name if self.persona == "default" else self.persona

    def in_thread(self, thread: str) -> "ChannelContext":
        return replace(self, place=replace(self.place, thread=thread))


@dataclass(frozen=True, slots=True)
class SpeakerContext:
    """A speaker in a channel, with their stored person."""

    scene: ChannelContext
    speaker: Speaker
    person: Person

    @property
    def identity(self) -> str:
        return identity_of(self.scene.space.platform, self.speaker)

    @property
    def audience(self) -> Audience:
        """The audience of a reply that the whole channel can read."""
        denied = denied_members(self.scene.settings.access)
        return audience_of(self.scene.channel, self.person.id, denied)

    @property
    def private_audience(self) -> Audience:
        """The audience of a private answer. Projects and API spaces stay isolated."""
        return self.audience.alone() if self.scene.space.platform.has_dms else self.audience

    @property
    def zone(self) -> ZoneInfo:
        return zone_of(self.person, self.scene.space, self.scene.settings)

    def unkept(self, post: Post) -> Message:
        """Return their post, or the bot's reply, as an unstored message with id 0."""
        person_id = None if post.author.kind is SpeakerKind.SELF else self.person.id
        channel_id, reach = self.scene.channel.id, self.scene.reach
        written = post.author.name, post.text, post.sent_at, post.link, post.replies_to
        return Message(0, 0, channel_id, reach, post.id, person_id, *written)


def zone_of(person: Person, space: Space, settings: Settings) -> ZoneInfo:
    return first_zone(person.zone, person.profile_zone, space.zone, settings.chat.timezone)
