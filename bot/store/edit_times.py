"""The platform's time for the edit that each stored message reflects.

A text can render differently with no edit, as when somebody it mentions is renamed. So edits are
found by these times, never by comparing texts.
"""

from collections.abc import Mapping
from datetime import datetime

from bot.store.database import Session, from_timestamp


async def record(session: Session, channel_id: int, times: Mapping[str, datetime]) -> None:
    """Record edit times by post id. Posts that are not stored are ignored."""
    sql = """
        INSERT INTO edit_times SELECT id, :edited_at FROM messages
        WHERE channel_id = :channel AND post_id = :post
        ON CONFLICT (message_id) DO UPDATE SET edited_at = excluded.edited_at
    """
    rows = ({"channel": channel_id, "post": post, "edited_at": at} for post, at in times.items())
    await session.each(sql, rows)


async def among(session: Session, channel_id: int, posts: set[str]) -> dict[str, datetime]:
    """Return the time for each stored post. One that was never edited has the year 1970."""
    sql = """
        SELECT m.post_id, COALESCE(e.edited_at, 0) FROM messages m
        LEFT JOIN edit_times e ON e.message_id = m.id
        WHERE m.channel_id = :channel AND m.post_id IN :posts
    """
    rows = await session.rows(sql, channel=channel_id, posts=posts)
    return {row[0]: from_timestamp(row[1]) for row in rows}
