"""Messages that archiving has passed, but must read for facts: edited, or set aside then."""

from collections.abc import Collection

from bot.store.database import Session


async def mark_unread(session: Session, message_id: int, *, kept_to_dms: bool) -> None:
    sql = """
        INSERT INTO edits VALUES (:id, TRUE, :kept_to_dms) ON CONFLICT (message_id)
        DO UPDATE SET unread = TRUE, kept_to_dms = edits.kept_to_dms OR excluded.kept_to_dms
    """
    await session.rows(sql, id=message_id, kept_to_dms=kept_to_dms)


async def mark_set_aside_unread(session: Session, conversation_id: int, after: int) -> None:
    sql = """
        INSERT INTO edits SELECT id, TRUE, FALSE FROM messages
        WHERE conversation_id = :conversation AND id > :after AND person_id IS NOT NULL
        AND id IN (SELECT message_id FROM set_aside) ON CONFLICT DO NOTHING
    """
    await session.rows(sql, conversation=conversation_id, after=after)


async def unread_among(session: Session, message_ids: Collection[int]) -> dict[int, bool]:
    """Return the messages to read again, each with whether its facts are limited to DMs."""
    sql = "SELECT message_id, kept_to_dms FROM edits WHERE unread AND message_id IN :ids"
    return {row[0]: bool(row[1]) for row in await session.rows(sql, ids=message_ids)}


async def mark_read(session: Session, message_ids: Collection[int]) -> None:
    await session.rows("UPDATE edits SET unread = FALSE WHERE message_id IN :ids", ids=message_ids)
