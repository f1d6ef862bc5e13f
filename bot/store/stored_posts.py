"""Queries that compare a channel's stored messages with its platform. They return no text.

A message that carried a document counts too, though it may not be stored.
"""

from dataclasses import asdict
from datetime import datetime

from bot.events import Period
from bot.store.database import Session, column, from_timestamp

_IN_PERIOD = """
    FROM messages m JOIN conversations v ON v.id = m.conversation_id
    WHERE m.channel_id = :channel AND m.sent_at >= :start AND m.sent_at < :end
"""
_CARRIERS = """
    FROM documents d CROSS JOIN memories r WHERE r.id = d.id AND r.channel_id = :channel
"""
_CARRIERS_IN_PERIOD = f"{_CARRIERS} AND d.posted_at >= :start AND d.posted_at < :end"
_TOP_LEVEL = "(v.thread = '' OR v.thread = m.post_id)"


async def in_period(
    session: Session, channel_id: int, thread: str, period: Period
) -> dict[str, str]:
    """Return the post ids in a thread or the channel itself, newest first, each with its thread.

    A message that was answered in a new thread is stored in it, but listed in the channel.
    """
    where = "v.channel_id = :channel AND v.thread = :thread" if thread else _TOP_LEVEL
    sql = f"""
        SELECT m.post_id, v.thread, m.sent_at {_IN_PERIOD} AND {where}
        UNION ALL SELECT d.post_id, d.thread, d.posted_at {_CARRIERS_IN_PERIOD}
            AND d.thread = :thread AND NOT EXISTS (
                SELECT 1 FROM messages WHERE channel_id = :channel AND post_id = d.post_id
            )
        ORDER BY 3 DESC
    """
    rows = await session.rows(sql, channel=channel_id, thread=thread, **asdict(period))
    return {row[0]: row[1] for row in rows}


async def threads(session: Session, channel_id: int, period: Period) -> list[str]:
    sql = f"""
        SELECT v.thread {_IN_PERIOD} AND v.thread <> ''
        UNION SELECT d.thread {_CARRIERS_IN_PERIOD} AND d.thread <> ''
    """
    return column(await session.rows(sql, channel=channel_id, **asdict(period)))


async def time_span(session: Session, channel_id: int, before: datetime) -> Period | None:
    """Return the times of a channel's first and last messages before a moment."""
    where = "FROM messages WHERE channel_id = :channel AND sent_at < :before"
    sql = f"""
        SELECT MIN(moment), MAX(moment) FROM (
            SELECT MIN(sent_at) AS moment {where} UNION ALL SELECT MAX(sent_at) {where}
            UNION ALL SELECT d.posted_at {_CARRIERS} AND d.posted_at < :before
        ) moments
    """
    (row,) = await session.rows(sql, channel=channel_id, before=before)
    return None if row[0] is None else Period(from_timestamp(row[0]), from_timestamp(row[1]))


async def answered_among(session: Session, channel_id: int, posts: set[str]) -> set[str]:
    sql = """
        SELECT post_id FROM messages
        WHERE channel_id = :channel AND post_id IN :posts AND answered_by IS NOT NULL
    """
    return set(column(await session.rows(sql, channel=channel_id, posts=posts)))
