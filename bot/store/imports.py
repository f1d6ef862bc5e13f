"""Queries for the channels and chats that export files are imported into."""

from datetime import datetime

from bot.events import Platform
from bot.records import Channel
from bot.store import places
from bot.store.database import Session, column


async def chat_from(session: Session, space_id: int, source: str) -> Channel | None:
    sql = "SELECT id FROM channels WHERE space_id = :space AND imported_from = :source"
    rows = await session.rows(sql, space=space_id, source=source)
    return await places.channel(session, rows[0][0]) if rows else None


async def set_source(session: Session, channel_id: int, source: str) -> None:
    sql = "UPDATE channels SET imported_from = :source WHERE id = :id"
    await session.rows(sql, id=channel_id, source=source)


async def mark_unconfirmed(session: Session, channel_id: int) -> None:
    await session.rows("UPDATE channels SET unconfirmed = TRUE WHERE id = :id", id=channel_id)


async def make_private(session: Session, channel_id: int) -> None:
    """Narrow what was imported into a channel, so that opening it later reveals nothing."""
    for table in ("conversations", "messages", "memories"):
        sql = (
            f"UPDATE {table} SET reach = 'private' WHERE channel_id = :channel AND reach = 'public'"
        )
        await session.rows(sql, channel=channel_id)


async def anybody_chatting(session: Session, now: datetime) -> bool:
    sql = "SELECT 1 FROM conversations WHERE ending IS NULL AND idle_at > :now LIMIT 1"
    return bool(await session.rows(sql, now=now))


async def erased_keys(session: Session, platform: Platform) -> set[str]:
    """Return the platform's keys for the people who were erased and have not come back."""
    sql = "SELECT identity FROM identities i JOIN people p ON p.id = i.person_id WHERE p.name = ''"
    identities = (identity.partition(":") for identity in column(await session.rows(sql)))
    return {key for prefix, _, key in identities if prefix == platform}
