"""Reads a Discord channel's past a page at a time: its messages, then the list of its threads."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import discord
from discord.abc import Messageable
from discord.utils import DISCORD_EPOCH, snowflake_time, time_snowflake

from adapters.delivery.cache import Cache
from adapters.delivery.call_budget import CallBudget
from adapters.discord.controls import key_of
from adapters.discord.posts import incoming_of, is_written, own_id
from bot.events import HistoryPage, Period, Place

PAGE_SIZE = 100
_THREADS = "threads:"
_FIRST_DAY = datetime.fromtimestamp(DISCORD_EPOCH / 1000, UTC)


class HistoryPages:
    """A cursor is a message's id, or `threads:` and the time at which a thread was archived."""

    def __init__(self, client: discord.Client) -> None:
        self._client = client
        # Half of Discord's limits: 50 requests a second, and about 5 in 5 seconds for a channel.
        self._overall, self._by_channel = CallBudget(25, 1), CallBudget(5, 10)
        self._authors = Cache[discord.User | discord.Member](15 * 60)
        self.archived = Cache[discord.Thread](15 * 60, size=10_000)
        """The archived threads that were listed, which discord.py does not keep."""

    async def read(
        self, channel: object, place: Place, period: Period, cursor: str, background: bool
    ) -> HistoryPage:
        parent = (
            channel if isinstance(channel, discord.TextChannel | discord.ForumChannel) else None
        )
        if isinstance(channel, Messageable) and not cursor.startswith(_THREADS):
            if background:
                await self.spend(place)
            page = await self._messages(channel, place, period, cursor)
            return replace(page, cursor=page.cursor or (_THREADS if parent else ""))
        if parent is None:
            return HistoryPage()
        if background:
            await self._overall.spend()
        return await self._threads(parent, period, cursor.removeprefix(_THREADS))

    async def spend(self, place: Place) -> None:
        """Wait until a background request for a channel or thread fits."""
        await self._by_channel.spend(place.thread or place.channel)
        await self._overall.spend()

    async def add_member(self, message: discord.Message) -> None:
        """A fetched message lacks its author's nickname and roles, which the access lists need."""
        guild, user = message.guild, message.author

        async def look_up() -> discord.User | discord.Member:
            await self._overall.spend()
            with suppress(discord.NotFound):  # They have left.
                return await guild.fetch_member(user.id) if guild else user
            return user

        if guild and not message.webhook_id and not isinstance(user, discord.Member):
            message.author = await self._authors.get((guild.id, user.id), look_up)

    async def _messages(
        self, channel: Messageable, place: Place, period: Period, cursor: str
    ) -> HistoryPage:
        before = discord.Object(cursor or time_snowflake(max(period.end, _FIRST_DAY), high=True))
        found = [message async for message in channel.history(limit=PAGE_SIZE, before=before)]
        oldest = found[-1] if len(found) == PAGE_SIZE and found[-1].created_at in period else None
        written = [m for m in reversed(found) if is_written(m) and m.created_at in period]
        written = [message for message in written if not self._is_scheduled(message)]
        for message in written:
            await self.add_member(message)
        # Without the Message Content intent a text may be withheld, which is not an edit.
        complete = self._client.intents.message_content
        edited = [message for message in written if complete or message.content]
        return HistoryPage(
            [incoming_of(message, place, self._client) for message in written],
            {str(message.id): message.edited_at for message in edited if message.edited_at},
            covers=Period(
                oldest.created_at if oldest else period.start,
                snowflake_time(before.id) if cursor else period.end,
            ),
            cursor=str(oldest.id) if oldest else "",
        )

    def _is_scheduled(self, message: discord.Message) -> bool:
        """Tell a reminder or a digest, which is no history. Only their first parts are silent."""
        is_marked = bool(key_of(message)) or message.flags.silent
        return is_marked and message.author.id == own_id(self._client)

    async def _threads(
        self, parent: discord.TextChannel | discord.ForumChannel, period: Period, cursor: str
    ) -> HistoryPage:
        before = datetime.fromisoformat(cursor) if cursor else None
        listed = [
            thread async for thread in parent.archived_threads(limit=PAGE_SIZE, before=before)
        ]
        archived = [thread for thread in listed if thread.archive_timestamp >= period.start]
        for thread in archived:
            self.archived.put(thread.id, thread)
        # A private thread has other readers, so it is a channel of its own.
        threads = {
            str(thread.id): thread.message_count
            for thread in [*archived, *(() if cursor else parent.threads)]
            if not thread.is_private() and is_active(thread, period.start)
        }
        has_more = len(archived) == PAGE_SIZE
        cursor = _THREADS + archived[-1].archive_timestamp.isoformat() if has_more else ""
        return HistoryPage(threads=threads, cursor=cursor)


def is_active(channel: object, since: datetime) -> bool:
    """Return False if Discord says that a channel's last message is older."""
    last = getattr(channel, "last_message_id", None)
    return last is None or snowflake_time(last) >= since
