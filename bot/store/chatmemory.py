"""Queries for the chatmemory routes. Each chatmemory user has one channel."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from bot.records import Kind, Memory, Message
from bot.store.audience_filter import MEMORY_NOT_SET_ASIDE, MESSAGE_NOT_SET_ASIDE
from bot.store.database import Row, Session, column, from_timestamp
from bot.store.memories import memory_from
from bot.store.messages import message_from


class SealedRow(NamedTuple):
    """An encrypted message, summary or set of entities."""

    kind: Kind
    name: str
    written_at: datetime
    box: bytes


async def messages_between(
    session: Session, channel_id: int, start: datetime, end: datetime
) -> list[tuple[Message, bool]]:
    """Return messages in order, each with whether its content is null."""
    sql = f"""
        SELECT r.*, n.id AS marked FROM messages r LEFT JOIN null_messages n ON n.id = r.id
        WHERE r.channel_id = :channel AND r.sent_at >= :start AND r.sent_at < :end
        AND {MESSAGE_NOT_SET_ASIDE} ORDER BY r.id
    """
    rows = await session.rows(sql, channel=channel_id, start=start, end=end)
    return [(message_from(row), row["marked"] is not None) for row in rows]


async def mark_null(session: Session, channel_id: int, posts: Collection[str]) -> None:
    sql = """
        INSERT INTO null_messages
        SELECT id FROM messages WHERE channel_id = :channel AND post_id IN :posts
    """
    await session.rows(sql, channel=channel_id, posts=posts)


async def memories_in(
    session: Session, channel_id: int, kind: Kind, *, with_set_aside: bool = False
) -> list[Memory]:
    sql = f"""
        SELECT * FROM memories r WHERE channel_id = :channel AND kind = :kind
        AND {"TRUE" if with_set_aside else MEMORY_NOT_SET_ASIDE} ORDER BY stated_at, id
    """
    rows = await session.rows(sql, channel=channel_id, kind=kind)
    return [memory_from(row) for row in rows]


async def mark_json(session: Session, fact_id: int) -> None:
    await session.rows("INSERT INTO json_facts VALUES (:id)", id=fact_id)


async def json_among(session: Session, fact_ids: Collection[int]) -> set[int]:
    rows = await session.rows("SELECT id FROM json_facts WHERE id IN :ids", ids=fact_ids)
    return set(column(rows))


async def any_box(session: Session, channel_id: int) -> SealedRow | None:
    sql = "SELECT * FROM sealed_rows WHERE channel_id = :channel LIMIT 1"
    rows = await session.rows(sql, channel=channel_id)
    return _sealed_row(rows[0]) if rows else None


async def sealed_between(
    session: Session, channel_id: int, kind: Kind, start: datetime, end: datetime
) -> list[SealedRow]:
    sql = """
        SELECT * FROM sealed_rows WHERE channel_id = :channel AND kind = :kind
        AND written_at >= :start AND written_at < :end ORDER BY id
    """
    rows = await session.rows(sql, channel=channel_id, kind=kind, start=start, end=end)
    return [_sealed_row(row) for row in rows]


async def sealed_names(session: Session, channel_id: int, names: Collection[str]) -> set[str]:
    """Return the ids in `names` that have an encrypted message."""
    sql = """
        SELECT name FROM sealed_rows
        WHERE channel_id = :channel AND kind = 'message' AND name IN :names
    """
    return set(column(await session.rows(sql, channel=channel_id, names=names)))


async def put_sealed(
    session: Session, person_id: int, channel_id: int, rows: Iterable[SealedRow]
) -> None:
    """Store rows, replacing any of the same kind and name."""
    await session.each(
        """
        INSERT INTO sealed_rows (person_id, channel_id, kind, name, written_at, box)
        VALUES (:person, :channel, :kind, :name, :written_at, :box)
        ON CONFLICT (channel_id, kind, name) DO UPDATE
        SET written_at = excluded.written_at, box = excluded.box
        """,
        ({"person": person_id, "channel": channel_id, **row._asdict()} for row in rows),
    )


async def delete_sealed(session: Session, channel_id: int, kinds: Collection[Kind]) -> None:
    sql = "DELETE FROM sealed_rows WHERE channel_id = :channel AND kind IN :kinds"
    await session.rows(sql, channel=channel_id, kinds=kinds)


async def expire_sealed(session: Session, cutoff: datetime) -> None:
    await session.rows("DELETE FROM sealed_rows WHERE written_at < :cutoff", cutoff=cutoff)


def _sealed_row(row: Row) -> SealedRow:
    written_at = from_timestamp(row["written_at"])
    return SealedRow(Kind(row["kind"]), row["name"], written_at, bytes(row["box"]))
