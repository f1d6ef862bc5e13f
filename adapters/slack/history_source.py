"""Reads a Slack workspace's past as the bot.

A cursor is a message's time, because Slack's own cursors expire.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta

from adapters.delivery.call_budget import CallBudget
from adapters.slack.api import Json, SlackError
from adapters.slack.history import TS
from adapters.slack.incoming import incoming_of
from adapters.slack.notices import NoticeSender
from adapters.slack.permissions import JOIN_SCOPE
from adapters.slack.plain_text import users_mentioned
from adapters.slack.responder import SlackResponder
from adapters.slack.workspace import Workspace, is_written, scheduled_key, thread_of, time_of
from bot.answers import Answer
from bot.clock import Clock
from bot.events import HistoryPage, Incoming, Period, Place, SpaceKey, UnreadableError

BACKGROUND_CALLS_A_MINUTE = 25
"""For each method: half of Tier 3, the lowest tier of those used here."""
THREAD_LOOK_BACK = timedelta(days=7)
"""Slack lists a thread only at its first message, which may come before the period."""
SHORTEST_RETENTION = timedelta(days=1)
_PAGE = 500
_TICK = timedelta(microseconds=1)
_NO_THREAD = frozenset({"thread_not_found", "message_not_found"})


class SlackHistorySource:
    """The core's `HistorySource`."""

    def __init__(self, workspace: Workspace, clock: Clock) -> None:
        self._workspace = workspace
        self._api = workspace.api
        self._clock = clock
        self._budget = CallBudget(BACKGROUND_CALLS_A_MINUTE, 60)

    @property
    def _can_join(self) -> bool:
        return JOIN_SCOPE in (self._workspace.me.scopes or ())

    def serves(self, space: SpaceKey) -> bool:
        return space == self._workspace.me.space

    async def own_channels(self, space: SpaceKey, active_since: datetime) -> Sequence[Place]:
        return await self._listed("users.conversations", "public_channel,private_channel,mpim,im")

    async def public_channels(self, space: SpaceKey) -> Sequence[Place]:
        method = "conversations.list" if self._can_join else "users.conversations"
        return await self._listed(method, "public_channel")

    async def place(self, space: SpaceKey, channel: str) -> Place:
        with final_refusals():
            return await self._workspace.places.cached(channel)

    async def readable_by(self, member: str, place: Place) -> bool:
        try:
            return await self._workspace.places.readable_by(member, place)
        except SlackError as error:
            if error.transient:
                raise
            return False

    async def page(
        self, place: Place, period: Period, cursor: str = "", *, background: bool = False
    ) -> HistoryPage:
        with final_refusals():
            read = self._thread_page if place.thread else self._channel_page
            return await read(place, period, cursor, background)

    async def is_deleted(self, place: Place, post_id: str) -> bool | None:
        """Slack hides what is past its retention too, so an older message must still be there."""
        if not TS.fullmatch(post_id):
            return False
        first = place.thread or post_id
        with final_refusals():
            found, _ = await self._replies(place.channel, first, post_id, post_id, True)
            alive = {message["ts"] for message in found if not _is_tombstone(message)}
            if post_id in alive:
                return False
            if first in alive or self._clock() - time_of(first) < SHORTEST_RETENTION:
                return True
            older, _ = await self._read(
                "conversations.history", True, channel=place.channel, latest=first, limit=20
            )
        return True if any(m["ts"] < first and not _is_tombstone(m) for m in older) else None

    async def announce(self, place: Place, text: str) -> None:
        sender = NoticeSender(self._workspace, "", place.channel)
        with final_refusals():
            try:
                await sender.say(Answer(text))
            except SlackError as error:
                if error.code != "not_in_channel" or not self._can_join:
                    raise
                await self._budget.spend("conversations.join")
                await self._api.call("conversations.join", channel=place.channel)
                await sender.say(Answer(text))

    async def responder(self, message: Incoming) -> SlackResponder:
        workspace = self._workspace
        return SlackResponder(workspace, workspace.throttle, message, workspace.me.team)

    async def _listed(self, method: str, types: str) -> list[Place]:
        listing = self._api.listing(
            method, "channels", types=types, exclude_archived=True, limit=_PAGE
        )
        with final_refusals():
            return [self._workspace.places.listed(info) async for info in listing]

    async def _channel_page(
        self, place: Place, period: Period, cursor: str, background: bool
    ) -> HistoryPage:
        end = time_of(cursor) if cursor else period.end
        found, has_more = await self._read(
            "conversations.history",
            background,
            channel=place.channel,
            oldest=_ts(period.start - THREAD_LOOK_BACK),
            latest=_ts(end),
            limit=_PAGE,
        )
        oldest = min(message["ts"] for message in found) if has_more else ""
        covers = Period(max(time_of(oldest), period.start) if oldest else period.start, end)
        own = [message for message in found if not thread_of(message)]
        page = await self._converted(place, own, covers, None, background)
        return replace(page, threads=_threads(found, period), cursor=oldest)

    async def _thread_page(
        self, place: Place, period: Period, cursor: str, background: bool
    ) -> HistoryPage:
        if not TS.fullmatch(place.thread):
            return HistoryPage()
        start = time_of(cursor) if cursor else period.start
        found, has_more = await self._replies(
            place.channel, place.thread, _ts(start), _ts(period.end), background
        )
        replies = [message for message in found if message["ts"] != place.thread]
        first = next((message for message in found if message["ts"] == place.thread), {})
        repliers = first.get("reply_users", ()) if self._workspace.me.wrote(first) else None
        end = period.end
        if has_more and replies:
            end = min(time_of(max(message["ts"] for message in replies)) + _TICK, end)
        covers = Period(max(start, time_of(place.thread) + _TICK), end)
        page = await self._converted(place, replies, covers, repliers, background)
        return replace(page, cursor=_ts(end) if end < period.end else "")

    async def _converted(
        self,
        place: Place,
        found: list[Json],
        covers: Period,
        repliers: Sequence[str] | None,
        background: bool,
    ) -> HistoryPage:
        written = [m for m in found if is_written(m) and time_of(m["ts"]) in covers]
        # A reminder or a digest is no history, and no answer to the message before it.
        written = [message for message in written if not scheduled_key(message)]
        written.sort(key=lambda message: time_of(message["ts"]))
        await self._look_up_people(written, background)
        return HistoryPage(
            [await incoming_of(self._workspace, place, message, repliers) for message in written],
            {m["ts"]: time_of(m["edited"]["ts"]) for m in written if m.get("edited", {}).get("ts")},
            covers=covers,
        )

    async def _look_up_people(self, messages: list[Json], background: bool) -> None:
        """Fail the page on an outage, or its messages would be stored as from "someone"."""
        users = {message["user"] for message in messages if message.get("user")}
        users.update(*(users_mentioned(message.get("text") or "") for message in messages))
        for user in sorted(users):
            if not self._workspace.people.is_cached(user):
                if background:
                    await self._budget.spend("users.info")
                await self._workspace.people.load(user)

    async def _replies(
        self, channel: str, thread: str, oldest: str, latest: str, background: bool
    ) -> tuple[list[Json], bool]:
        span = {"oldest": oldest, "latest": latest, "inclusive": True, "limit": _PAGE}
        try:
            return await self._read(
                "conversations.replies", background, channel=channel, ts=thread, **span
            )
        except SlackError as error:
            if error.code not in _NO_THREAD:
                raise
            return [], False

    async def _read(
        self, method: str, background: bool, **arguments: object
    ) -> tuple[list[Json], bool]:
        """Return the first page that is not empty, and whether more follow."""
        cursor = None
        while True:
            if background:
                await self._budget.spend(method)
            page = await self._api.call(
                method, cursor=cursor, include_all_metadata=True, **arguments
            )
            found = page.get("messages") or []
            cursor = (page.get("response_metadata") or {}).get("next_cursor")
            # Every page of a thread repeats its first message.
            if not cursor or any(message["ts"] != arguments.get("ts") for message in found):
                return found, bool(found and (cursor or page.get("has_more")))


def _threads(messages: list[Json], period: Period) -> dict[str, int]:
    # A reply that was also sent to the channel shows a thread that may be much older.
    threads = {thread_of(message): 1 for message in messages if thread_of(message)}
    for message in messages:
        latest = message.get("latest_reply")
        if message.get("reply_count") and (not latest or time_of(latest) >= period.start):
            threads[message["ts"]] = message["reply_count"]
    return threads


def _is_tombstone(message: Json) -> bool:
    return message.get("subtype") == "tombstone"


def _ts(moment: datetime) -> str:
    return f"{max(moment.timestamp(), 0):.6f}"


@contextmanager
def final_refusals() -> Iterator[None]:
    try:
        yield
    except SlackError as error:
        if error.transient:
            raise
        raise UnreadableError(str(error)) from None
