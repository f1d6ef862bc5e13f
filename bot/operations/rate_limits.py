"""Rate limits, including the cap that stops reply loops between bots."""

from collections import Counter, defaultdict, deque
from datetime import datetime, timedelta

from bot.clock import Clock
from bot.config.settings import Settings
from bot.context import ChannelContext, SpeakerContext
from bot.events import Post, SpeakerKind

WINDOW = timedelta(minutes=1)
REPOST_WINDOW = timedelta(seconds=10)
VIA_APP_REPLIES = 20
VIA_APP_PAUSE = timedelta(minutes=2)
"""An app that answers for a person could loop with the bot, so a long run needs this pause."""
RATE_LIMITED = "I'm getting messages too fast. Try again in a minute."


class RateLimiter:
    """Counts messages in this process only."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._times: dict[str, deque[datetime]] = defaultdict(deque)
        self._bot_replies: Counter[int] = Counter()
        self._answered: dict[int, tuple[datetime, str]] = {}
        self._via_app_runs: dict[int, tuple[datetime, int]] = {}

    def too_fast(self, visit: SpeakerContext) -> bool:
        return any(len(self._recent(key)) >= limit for key, limit in self._limits(visit))

    def count(self, visit: SpeakerContext) -> None:
        for key, _ in self._limits(visit):
            self._times[key].append(self._clock())
        if visit.speaker.kind is not SpeakerKind.HUMAN:
            self._bot_replies[visit.scene.channel.id] += 1
        elif visit.speaker.via_app:
            channel_id = visit.scene.channel.id
            self._via_app_runs[channel_id] = self._clock(), self._via_app_run(channel_id) + 1

    def should_warn(self, visit: SpeakerContext) -> bool:
        """Allow one warning a minute, so that warnings do not flood the channel."""
        warnings = self._recent(f"warned:{visit.person.id}")
        if warnings:
            return False
        warnings.append(self._clock())
        return True

    def may_answer(self, scene: ChannelContext, post: Post) -> bool:
        """Return whether the author may get a reply. A human resets the cap on replies to bots."""
        channel_id = scene.channel.id
        if post.author.via_app:
            return self._via_app_run(channel_id) < VIA_APP_REPLIES
        if post.author.kind is SpeakerKind.HUMAN:
            self._bot_replies.pop(channel_id, None)
            return True
        at, text = self._answered.get(channel_id, (None, ""))
        reposted = at and self._clock() - at < REPOST_WINDOW and post.text in text
        return not reposted and self._bot_replies[channel_id] < self._settings.access.bot_replies

    def note_answer(self, visit: SpeakerContext, text: str) -> None:
        """Cache the answered text briefly, in case a proxy bot reposts it late."""
        if self._settings.access.webhooks and visit.speaker.kind is SpeakerKind.HUMAN:
            self._answered[visit.scene.channel.id] = (self._clock(), text)

    def expire(self) -> None:
        for key in [key for key in self._times if not self._recent(key)]:
            del self._times[key]
        since = self._clock() - REPOST_WINDOW
        self._answered = {key: last for key, last in self._answered.items() if last[0] > since}

    def _via_app_run(self, channel_id: int) -> int:
        """Return how many posts through apps were answered here since the last pause."""
        at, replies = self._via_app_runs.get(channel_id, (None, 0))
        return replies if at and self._clock() - at < VIA_APP_PAUSE else 0

    def _limits(self, visit: SpeakerContext) -> list[tuple[str, int]]:
        if not visit.scene.space.platform.has_dms:
            return []
        limits = self._settings.limits
        rates = {
            f"person:{visit.person.id}": limits.person_messages_per_minute,
            f"space:{visit.scene.space.id}": limits.space_messages_per_minute,
            "all": limits.total_messages_per_minute,
        }
        return [(key, limit) for key, limit in rates.items() if limit]

    def _recent(self, key: str) -> deque[datetime]:
        times, since = self._times[key], self._clock() - WINDOW
        while times and times[0] <= since:
            times.popleft()
        return times
