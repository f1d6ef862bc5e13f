"""Reads stored messages in the order they were written, through the audience filter."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from bot.audience import Audience, Reach
from bot.records import Message
from bot.store.audience_filter import (
    IN_AUDIENCE,
    MEMORY_IN_AUDIENCE,
    MESSAGE_IN_AUDIENCE,
    filter_values,
)
from bot.store.database import Session, column, from_timestamp
from bot.store.messages import message_from

_READABLE = """(
    c.id = :here OR c.owner_id = :confidant
    OR (c.space_id = :open_space AND c.visibility = 'public')
)"""
_FROM = f"FROM messages r JOIN channels c ON c.id = r.channel_id WHERE {MESSAGE_IN_AUDIENCE}"
_AFTER = "(r.sent_at > :since OR (r.sent_at = :since AND r.id > :after))"
_IN_PERIOD = (
    f"r.channel_id IN :channels AND r.sent_at >= :since AND {_AFTER} AND r.sent_at < :until"
)
_IN_THREAD = """r.id IN (
    SELECT id FROM messages WHERE channel_id IN :channels AND post_id = :thread
    UNION SELECT m.id FROM conversations v JOIN messages m ON m.conversation_id = v.id
    WHERE v.channel_id IN :channels AND v.thread = :thread
)"""


class Period(NamedTuple):
    """The messages of some channels from `since`, and before `until`."""

    channels: Collection[int]
    since: datetime
    until: datetime
    after: int = 0
    """Of those written at `since` exactly, only later ids count. It continues a cut list."""


class Coverage(NamedTuple):
    """The times of a channel's stored messages."""

    first: datetime
    last: datetime
    whole_since: datetime | None
    """From when every message is stored, if that is still going on."""


async def readable_channel_ids(session: Session, audience: Audience) -> list[int]:
    sql = f"SELECT c.id FROM channels c WHERE {_READABLE} ORDER BY c.id"
    return column(await session.rows(sql, **filter_values(audience)))


async def coverage(session: Session, audience: Audience, limit: int) -> dict[int, Coverage]:
    """Say what is stored of this channel, and of others that are stored whole or were imported."""
    end = f"SELECT r.sent_at {_FROM} AND r.channel_id = listed.id ORDER BY r.sent_at {{}} LIMIT 1"
    sql = f"""
        SELECT listed.id, ({end.format("ASC")}), ({end.format("DESC")}), listed.stored_since FROM (
            SELECT c.id, h.stored_since FROM channels c
            LEFT JOIN channel_history h ON h.channel_id = c.id
            WHERE {_READABLE} AND (
                c.id = :here OR h.stored_since IS NOT NULL
                OR c.unconfirmed OR c.imported_from IS NOT NULL
            ) ORDER BY c.id <> :here, c.id LIMIT :limit
        ) listed ORDER BY listed.id
    """
    rows = await session.rows(sql, **filter_values(audience), limit=limit)
    return {
        row[0]: Coverage(
            from_timestamp(row[1]),
            from_timestamp(row[2]),
            None if row[3] is None else from_timestamp(max(row[1], row[3])),
        )
        for row in rows
        if row[1] is not None
    }


async def in_period(
    session: Session, audience: Audience, period: Period, limit: int
) -> list[Message]:
    sql = f"SELECT r.* {_FROM} AND {_IN_PERIOD} ORDER BY r.sent_at, r.id LIMIT :limit"
    rows = await session.rows(sql, **filter_values(audience), **period._asdict(), limit=limit)
    return [message_from(row) for row in rows]


async def latest_in_period(
    session: Session,
    audience: Audience,
    period: Period,
    limit: int,
    *,
    thread: str = "",
    person_id: int | None = None,
) -> list[Message]:
    """Return the last messages of a period, newest first: all, a thread's or a person's."""
    sql = f"""
        SELECT r.* {_FROM} AND {_IN_PERIOD} AND {_IN_THREAD if thread else "TRUE"}
        AND {"r.person_id = :person" if person_id else "TRUE"}
        ORDER BY r.sent_at DESC, r.id DESC LIMIT :limit
    """
    values = {"thread": thread, "person": person_id, "limit": limit, **period._asdict()}
    rows = await session.rows(sql, **filter_values(audience), **values)
    return [message_from(row) for row in rows]


async def would_be_readable(
    session: Session, audience: Audience, channel_id: int, reach: Reach
) -> bool:
    """Apply the audience filter to a message that is not stored."""
    sql = f"""
        SELECT 1 FROM channels c JOIN (
            SELECT CAST(:channel AS BIGINT) AS channel_id, CAST(:reach AS TEXT) AS reach
        ) r ON r.channel_id = c.id WHERE {IN_AUDIENCE}
    """
    return bool(await session.rows(sql, **filter_values(audience), channel=channel_id, reach=reach))


async def count_in_period(session: Session, audience: Audience, period: Period) -> int:
    sql = f"SELECT COUNT(*) {_FROM} AND {_IN_PERIOD}"
    return int((await session.rows(sql, **filter_values(audience), **period._asdict()))[0][0])


async def thread_of(session: Session, message: Message) -> str:
    """Return the thread that a message is in, or else the one that it could open."""
    sql = "SELECT thread FROM conversations WHERE id = :id"
    rows = await session.rows(sql, id=message.conversation_id)
    return (rows and rows[0][0]) or message.post_id


async def in_thread(
    session: Session,
    audience: Audience,
    channel_id: int,
    thread: str,
    after: Message | None,
    limit: int,
) -> list[Message]:
    """Return a thread's messages, with the post that opened it."""
    sql = f"SELECT r.* {_FROM} AND {_AFTER} AND {_IN_THREAD} ORDER BY r.sent_at, r.id LIMIT :limit"
    start = {"since": after.sent_at if after else 0.0, "after": after.id if after else 0}
    values = {"channels": [channel_id], "thread": thread, "limit": limit, **start}
    return [
        message_from(row) for row in await session.rows(sql, **filter_values(audience), **values)
    ]


async def around(
    session: Session, audience: Audience, message: Message, each_way: int
) -> list[Message]:
    """Return a message with those before and after it in its channel."""
    values = {"channel": message.channel_id, "since": message.sent_at, "after": message.id}
    values |= {"limit": each_way, **filter_values(audience)}
    here = f"SELECT r.* {_FROM} AND r.channel_id = :channel"
    earlier = f"{here} AND r.sent_at <= :since AND NOT {_AFTER} ORDER BY r.sent_at DESC, r.id DESC"
    later = f"{here} AND r.sent_at >= :since AND {_AFTER} ORDER BY r.sent_at, r.id"
    before = await session.rows(f"{earlier} LIMIT :limit", **values)
    after = await session.rows(f"{later} LIMIT :limit", **values)
    return [message_from(row) for row in (*reversed(before), *after)]


async def posted_in(
    session: Session, audience: Audience, channels: Collection[int], post_id: str
) -> Message | None:
    sql = f"SELECT r.* {_FROM} AND r.channel_id IN :channels AND r.post_id = :post"
    rows = await session.rows(sql, **filter_values(audience), channels=channels, post=post_id)
    return message_from(rows[0]) if rows else None


async def speakers_in(session: Session, channels: Collection[int]) -> dict[int, str]:
    """Return the names of those who have written in these channels, by person id."""
    sql = """
        SELECT p.id, p.name FROM people p WHERE EXISTS (
            SELECT 1 FROM speakers s JOIN conversations v ON v.id = s.conversation_id
            WHERE s.person_id = p.id AND v.channel_id IN :channels
        )
    """
    return {row[0]: row[1] for row in await session.rows(sql, channels=channels)}


async def people_with_facts(session: Session, audience: Audience) -> dict[int, str]:
    """Return the names of those about whom the audience may see a fact, by person id."""
    sql = f"""
        SELECT id, name FROM people WHERE id IN (
            SELECT r.person_id FROM memories r JOIN channels c ON c.id = r.channel_id
            WHERE r.id IN (
                SELECT m.id FROM channels c JOIN memories m ON m.channel_id = c.id
                WHERE m.kind = 'fact' AND {_READABLE}
                UNION SELECT memory_id FROM shares WHERE space_id = :open_space
            ) AND r.kind = 'fact' AND {MEMORY_IN_AUDIENCE}
        )
    """
    return {row[0]: row[1] for row in await session.rows(sql, **filter_values(audience))}
