"""Reads messages that are not stored from their platform, for one person, and keeps none of them.

A message is returned only if it could have been stored, and then read by the actor's audience.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from bot.access import admits, listens_to_app
from bot.context import ChannelContext, identity_of
from bot.errors import report_error
from bot.events import (
    DeliveryError,
    HistorySource,
    Period,
    Place,
    Post,
    Reader,
    SpeakerKind,
    UnreadableError,
    Visibility,
)
from bot.memory.attribution import channel_label
from bot.memory.named import channels_called
from bot.operations.actor import Actor
from bot.operations.history import HistoryPost, Origin, new_posts
from bot.records import Channel, Message
from bot.sanitize import sanitize_post, with_file_names
from bot.services import Services
from bot.store import channel_history, people, places, reading
from bot.text.cleaning import excerpt, listed_up_to

CHANNELS_LIMIT = 15
PAGES_LIMIT = 45
"""Slack allows about 50 such requests a minute."""
LABELS_LIMIT = 15

_ONLY_STORED = "For {} I have only the messages that I stored. "
_DISCONNECTED = _ONLY_STORED + "I am not connected, so I could not fetch the rest."
_TOO_MANY = _ONLY_STORED + f"I fetch {CHANNELS_LIMIT} channels at most, so ask for each by name."
_FAILED = _ONLY_STORED + "I could not fetch the rest. Try again in a moment."
_UNREADABLE = _ONLY_STORED + "To read the rest, I need access to the channel and its history."
_TOO_LONG = (
    "I fetched only part of {}, so older messages or some threads are missing. "
    "Ask for one channel, or for a shorter period."
)


@dataclass(slots=True)
class Unstored:
    """What the platform added to the stored messages."""

    messages: list[Message] = field(default_factory=list)
    """Each has the id 0. An author whom the bot does not know has the person id 0."""
    refused: set[int] = field(default_factory=set)
    """The channels that the actor may not read."""
    gaps: list[str] = field(default_factory=list)
    """Markdown sentences that say what is missing."""


@dataclass(frozen=True, slots=True)
class UnstoredHistory:
    """Reads on behalf of one actor."""

    core: Services
    actor: Actor
    reader: Reader | None = None

    async def find_channels(self, name: str, active_since: datetime) -> None:
        """Record public channels that the bot is in but has heard nothing from: one, or all."""
        here, source = self.actor.visit.scene, self._source
        if source is None or self.actor.audience.open_space_id is None or here.place.is_spaceless:
            return
        async with self.core.database.read() as session:
            known = await places.channels_of(session, here.space.id)
        if name and channels_called(known, name):
            return
        keys = {channel.key for channel in known}
        try:
            new = [
                _unrecorded(place)
                for place in await source.own_channels(here.place.space, active_since)
                if place.visibility is Visibility.PUBLIC and place.channel not in keys
            ]
            for channel in (channels_called(new, name) if name else new)[: CHANNELS_LIMIT + 1]:
                await self._scene(source, channel)
        except DeliveryError as error:
            report_error(error, "listing channels")

    async def read(self, channels: Sequence[Channel], thread: str, period: Period) -> Unstored:
        """Read the part of a period for which each channel's messages are not all stored."""
        found, missing = Unstored(), await self._missing(channels, period)
        if (source := self._source) is None:
            return Unstored(gaps=[_DISCONNECTED.format(labels(list(missing)))] if missing else [])
        chosen = list(missing)[:CHANNELS_LIMIT]
        gaps = {_TOO_MANY: list(missing)[CHANNELS_LIMIT:]}
        for channel in chosen:
            try:
                scene = await self._scene(source, channel)
                if not await self._may_read(source, scene.place):
                    found.refused.add(channel.id)
                    continue
                place = scene.place if thread or channel.parent_id else scene.in_thread("").place
                pages = PAGES_LIMIT // len(chosen)
                posts, is_whole = await _fetch(source, place, missing[channel], pages)
                posts += await self._opening(thread, missing[channel])
                found.messages += await self._usable(scene, posts)
                if not is_whole:
                    gaps.setdefault(_TOO_LONG, []).append(channel)
            except DeliveryError as error:
                report_error(error, "reading history")
                gap = _UNREADABLE if isinstance(error, UnreadableError) else _FAILED
                gaps.setdefault(gap, []).append(channel)
        found.gaps = [gap.format(labels(affected)) for gap, affected in gaps.items() if affected]
        return found

    @property
    def _source(self) -> HistorySource | None:
        return self.core.history_sources.serving(self.actor.visit.scene.place.space)

    async def _missing(self, channels: Sequence[Channel], period: Period) -> dict[Channel, Period]:
        if not self.actor.visit.scene.space.platform.has_dms:
            return {}
        missing = {}
        async with self.core.database.read() as session:
            for channel in channels:
                stored_since = await channel_history.stored_since(session, channel.id)
                end = min(stored_since or period.end, period.end)
                if period.start < end and channel.visibility is not Visibility.DM:
                    missing[channel] = Period(period.start, end)
        return missing

    async def _scene(self, source: HistorySource, channel: Channel) -> ChannelContext:
        """Return a channel as it is now: it may have become private."""
        here = self.actor.visit.scene
        if channel.id == here.channel.id:
            return here
        return await self.core.directory.scene(await source.place(here.place.space, channel.key))

    async def _may_read(self, source: HistorySource, place: Place) -> bool:
        speaker = self.actor.visit.speaker
        is_allowed = admits(self.core.settings.access, place, speaker)
        return is_allowed and await source.readable_by(speaker.key, place)

    async def _opening(self, thread: str, period: Period) -> list[HistoryPost]:
        """Return the post that opened a thread, which the platform lists with its channel."""
        found = await self.reader.find(thread) if thread and self.reader else None
        return [HistoryPost(found[1], thread)] if found and found[1].sent_at in period else []

    async def _usable(self, scene: ChannelContext, posts: Sequence[HistoryPost]) -> list[Message]:
        channel_id, platform, audience = scene.channel.id, scene.space.platform, self.actor.audience
        access = scene.settings.access
        # The bot's own posts may repeat what has since been forgotten.
        allowed = [
            HistoryPost(post, thread)
            for post, thread in posts
            if post.author.kind is not SpeakerKind.SELF
            if admits(access, place := replace(scene.place, thread=thread), post.author)
            or listens_to_app(access, place, post.author)
        ]
        async with self.core.database.read() as session:
            if not await reading.would_be_readable(session, audience, channel_id, scene.reach):
                return []
            past = await channel_history.get(session, channel_id)
            past_reach = past.past_reach or scene.reach
            if not await reading.would_be_readable(session, audience, channel_id, past_reach):
                allowed = [item for item in allowed if item.post.sent_at >= past.past_until]
            # This also drops what is stored, so a message that is set aside does not come back.
            fresh, _ = await new_posts(
                session, scene, allowed, self.core.clock(), origin=Origin.PAST, platform=platform
            )
            authors = {identity_of(platform, post.author) for post, _ in fresh}
            person_ids = await people.ids_of(session, authors)

        def as_message(post: Post) -> Message:
            person_id = person_ids.get(identity_of(platform, post.author), 0)
            written = post.author.name, post.text, post.sent_at, post.link, post.replies_to
            return Message(0, 0, channel_id, scene.reach, post.id, person_id, *written)

        return await asyncio.to_thread(list, (as_message(sanitize_post(p)) for p, _ in fresh))


def labels(channels: Sequence[Channel]) -> str:
    """Name some channels in a Markdown sentence."""
    return listed_up_to(LABELS_LIMIT, [excerpt(channel_label(channel)) for channel in channels])


def _unrecorded(place: Place) -> Channel:
    channel = places.unrecorded_channel(0, place.channel, place.visibility)
    return replace(channel, name=place.channel_name)


async def _fetch(
    source: HistorySource, place: Place, period: Period, pages: int
) -> tuple[list[HistoryPost], bool]:
    """Read a channel and then its threads, or one thread. Also return whether that was all."""
    posts: list[HistoryPost] = []
    waiting, seen = [(place.thread, "")], {place.thread}
    while waiting and (pages := pages - 1) >= 0:
        thread, cursor = waiting.pop(0)
        page = await source.page(replace(place, thread=thread), period, cursor)
        for message in page.messages:
            file_names = [file.name for file in message.attachments]
            posts.append(HistoryPost(with_file_names(message.post, file_names), thread))
        if page.cursor:
            waiting.insert(0, (thread, page.cursor))
        waiting += [(other, "") for other in page.threads if other not in seen]
        seen.update(page.threads)
    return posts, not waiting
