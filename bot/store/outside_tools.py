"""Queries for the outside tools that are on in a place, and for what they mean for replies."""

from collections.abc import Collection

from bot.store.database import Session, column

_IN_PLACE = "space_id = :space AND COALESCE(channel_id, 0) = :channel"


async def enabled(session: Session, space_id: int, channel_id: int | None) -> set[str]:
    sql = f"SELECT name FROM enabled_tools WHERE {_IN_PLACE}"
    return set(column(await session.rows(sql, space=space_id, channel=channel_id or 0)))


async def enabled_in_channels(session: Session, space_id: int) -> dict[str, set[int]]:
    """Return the ids of the channels in which each tool is on."""
    sql = "SELECT name, channel_id FROM enabled_tools WHERE space_id = :space"
    found: dict[str, set[int]] = {}
    for row in await session.rows(sql, space=space_id):
        found.setdefault(row[0], set()).add(row[1])
    return found


async def switch(
    session: Session, space_id: int, channel_id: int | None, name: str, *, on: bool
) -> None:
    sql = f"DELETE FROM enabled_tools WHERE {_IN_PLACE} AND name = :name"
    await session.rows(sql, space=space_id, channel=channel_id or 0, name=name)
    if on:
        sql = "INSERT INTO enabled_tools VALUES (:space, :channel, :name)"
        await session.rows(sql, space=space_id, channel=channel_id, name=name)


async def mark_reply(
    session: Session, reply_id: int, *, public_only: bool, outside_result: bool
) -> None:
    if public_only or outside_result:
        sql = "INSERT INTO reply_marks VALUES (:id, :public, :outside)"
        await session.rows(sql, id=reply_id, public=public_only, outside=outside_result)


async def public_only_among(session: Session, reply_ids: Collection[int]) -> set[int]:
    sql = "SELECT reply_id FROM reply_marks WHERE reply_id IN :ids AND public_only"
    return set(column(await session.rows(sql, ids=reply_ids)))


async def with_results_among(session: Session, reply_ids: Collection[int]) -> set[int]:
    """Return the replies that were written after reading an outside tool's result."""
    sql = "SELECT reply_id FROM reply_marks WHERE reply_id IN :ids AND outside_result"
    return set(column(await session.rows(sql, ids=reply_ids)))


async def link_earlier_replies(session: Session, asked: Collection[int]) -> None:
    """Keep these messages' replies linked to them, before they get one more."""
    sql = """
        INSERT INTO earlier_replies
        SELECT m.id, r.id FROM messages m JOIN messages r ON r.id = m.answered_by
        WHERE m.id IN :asked ON CONFLICT DO NOTHING
    """
    await session.rows(sql, asked=asked)


async def earlier_replies(session: Session, asked: Collection[int]) -> list[int]:
    sql = "SELECT reply_id FROM earlier_replies WHERE message_id IN :asked"
    return column(await session.rows(sql, asked=asked))
