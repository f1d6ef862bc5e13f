"""What carries on: a full conversation's chips into the next, and a note's subject after it."""

from collections.abc import Collection
from datetime import datetime

from bot.store.database import Session, column

FOLLOWERS_LIMIT = 100


async def hold_chips(session: Session, channel_id: int, thread: str, until: datetime) -> None:
    """Have the chips that are active here wait for the next conversation."""
    await session.rows(
        """
        UPDATE active_chips SET waits_until = :until
        WHERE channel_id = :channel AND thread = :thread AND waits_until IS NULL
        """,
        channel=channel_id,
        thread=thread,
        until=until,
    )


async def taken_from(session: Session, channel_id: int, posts: Collection[str]) -> list[int]:
    """Return the ids of the memories that cite these posts, whoever may hear them."""
    rows = await session.rows(
        """
        SELECT memory_id FROM sources
        WHERE channel_id = :channel AND post_id IN :posts AND memory_id IS NOT NULL
        """,
        channel=channel_id,
        posts=set(posts),
    )
    return column(rows)


async def followers(session: Session, note_id: int) -> list[int]:
    """Return the ids of the last messages that a note was attached to, whoever may hear them."""
    rows = await session.rows(
        """
        SELECT m.id FROM (
            SELECT reply_id FROM uses WHERE kind = 'note' AND item_id = :note AND NOT left_out
            ORDER BY reply_id DESC LIMIT :limit
        ) latest
        JOIN messages reply ON reply.id = latest.reply_id
        JOIN messages m ON m.conversation_id = reply.conversation_id AND m.answered_by = reply.id
        """,
        note=note_id,
        limit=FOLLOWERS_LIMIT,
    )
    return column(rows)
