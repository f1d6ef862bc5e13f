"""Queries for the channels and chats that export files are imported into."""

from datetime import datetime

from bot.events import Platform
from bot.records import Channel
from bot.store import places
from bot.store.database import Session, column, from_timestamp


async def chat_from(session: Session, space_id: int, source: str) -> Channel | None:
    sql = "SELECT id FROM channels WHERE space_id = :space AND imported_from = :source"
    rows = await session.rows(sql, space=space_id, source=source)
    return await places.channel(session, rows[0][0]) if rows else None


async def set_source(session: Session, channel_id: int, source: str) -> None:
    sql = "UPDATE channels SET imported_from = :source WHERE id = :id"
    await session.rows(sql, id=channel_id, source=source)


async def mark_unconfirmed(session: Session, channel_id: int) -> None:
    await session.rows("UPDATE channels SET unconfirmed = TRUE WHERE id = :id", id=channel_id)


async def anybody_chatting(session: Session, now: datetime) -> bool:
    sql = "SELECT 1 FROM conversations WHERE ending IS NULL AND idle_at > :now LIMIT 1"
    return bool(await session.rows(sql, now=now))


async def erased_keys(session: Session, platform: Platform) -> set[str]:
    """Return the platform's keys for the people who were erased and have not come back."""
    sql = "SELECT identity FROM identities i JOIN people p ON p.id = i.person_id WHERE p.name = ''"
    identities = (identity.partition(":") for identity in column(await session.rows(sql)))
    return {key for prefix, _, key in identities if prefix == platform}


async def last_private_time(session: Session, channel_id: int) -> datetime | None:
    """Return the last time at which a channel is known not to have been public."""
    sql = """
        SELECT MAX(sent_at) FROM messages
        WHERE channel_id = :channel AND reach IN ('private', 'external')
    """
    (row,) = await session.rows(sql, channel=channel_id)
    return None if row[0] is None else from_timestamp(row[0])


async def allow_archiving(
    session: Session, channel_id: int, limit: int, *, draws_facts: bool
) -> list[int]:
    """Make some of a channel's imported conversations archivable, and return their ids."""
    sql = """
        UPDATE conversations SET archiving = 'due', draws_facts = :draws_facts WHERE id IN (
            SELECT id FROM conversations v WHERE channel_id = :channel AND archiving = 'never'
            AND EXISTS (SELECT 1 FROM speakers s WHERE s.conversation_id = v.id AND s.imported)
            LIMIT :limit
        ) RETURNING id
    """
    return column(await session.rows(sql, channel=channel_id, limit=limit, draws_facts=draws_facts))
