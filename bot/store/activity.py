"""Counts the messages that a whole space can read. Each query reads only an index."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from bot.events import Period
from bot.store.database import Session, from_timestamp

_PUBLIC = "FROM messages m WHERE m.channel_id = c.id AND m.reach = 'public'"


class ChannelCount(NamedTuple):
    """How many public messages a channel has, and when the first and the last were written."""

    channel_id: int
    messages: int
    first: datetime
    last: datetime


async def by_channel(session: Session, space_id: int) -> list[ChannelCount]:
    """Count each public channel that has messages."""
    end = f"SELECT m.sent_at {_PUBLIC} ORDER BY m.sent_at {{}} LIMIT 1"
    sql = f"""
        SELECT c.id, (SELECT COUNT(*) {_PUBLIC}), ({end.format("ASC")}), ({end.format("DESC")})
        FROM channels c WHERE c.space_id = :space AND c.visibility = 'public'
    """
    return [
        ChannelCount(row[0], row[1], from_timestamp(row[2]), from_timestamp(row[3]))
        for row in await session.rows(sql, space=space_id)
        if row[1]
    ]


async def count_in(session: Session, channel_ids: Collection[int], period: Period) -> int:
    """Count a period's public messages, in channels that `by_channel` returned."""
    # The `||` keeps the planner off the index by reach, which would read each row for its time.
    sql = """
        SELECT COUNT(*) FROM messages
        WHERE channel_id IN :ids AND sent_at >= :start AND sent_at < :end AND reach || '' = 'public'
    """
    (row,) = await session.rows(sql, ids=channel_ids, start=period.start, end=period.end)
    return int(row[0])
