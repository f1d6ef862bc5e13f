"""Lists for the owner's screens, a page at a time, so that long ones open as fast as short."""

from collections.abc import Collection

from bot.records import Kind, Memory, Ref
from bot.store.database import Session, column
from bot.store.memories import memory_from

_IN_SPACE = "FROM memories r JOIN channels c ON c.id = r.channel_id WHERE c.space_id = :space"
_THEIRS = "(r.person_id = :person OR (r.for_everyone AND r.kind <> 'fact'))"


async def message_ids(session: Session, channel_id: int, before: int, limit: int) -> list[int]:
    """Return a channel's last messages before one, newest first."""
    rows = await session.rows(
        """
        SELECT id FROM messages WHERE channel_id = :channel AND id < :before
        ORDER BY id DESC LIMIT :limit
        """,
        channel=channel_id,
        before=before,
        limit=limit,
    )
    return column(rows)


async def last_message_ids(session: Session, space_id: int) -> list[int]:
    """Return the last message of each channel that has one."""
    rows = await session.rows(
        """
        SELECT (SELECT MAX(id) FROM messages WHERE channel_id = c.id)
        FROM channels c WHERE c.space_id = :space
        """,
        space=space_id,
    )
    return list(filter(None, column(rows)))


async def influenced_among(session: Session, reply_ids: Collection[int]) -> set[int]:
    rows = await session.rows(
        "SELECT DISTINCT reply_id FROM uses WHERE reply_id IN :ids", ids=reply_ids
    )
    return set(column(rows))


async def memories_in(
    session: Session, space_id: int, person_id: int, kind: Kind, skip: int, limit: int
) -> list[Memory]:
    """Return what one person may browse of a project's memory, newest first."""
    rows = await session.rows(
        f"""
        SELECT r.* {_IN_SPACE} AND r.kind = :kind AND {_THEIRS}
        ORDER BY r.stated_at DESC, r.id DESC LIMIT :limit OFFSET :skip
        """,
        space=space_id,
        person=person_id,
        kind=kind,
        skip=skip,
        limit=limit,
    )
    return [memory_from(row) for row in rows]


async def memory_in(
    session: Session, space_id: int, ref: Ref, browsed_by: int | None = None
) -> Memory | None:
    """Return one of a space's memories. Given a person, only one that they may browse."""
    theirs = "" if browsed_by is None else f"AND {_THEIRS}"
    rows = await session.rows(
        f"SELECT r.* {_IN_SPACE} AND r.kind = :kind AND r.id = :id {theirs}",
        space=space_id,
        person=browsed_by,
        kind=ref.kind,
        id=ref.id,
    )
    return memory_from(rows[0]) if rows else None


async def every_note_in(session: Session, space_id: int) -> list[Memory]:
    rows = await session.rows(
        f"SELECT r.* {_IN_SPACE} AND r.kind = 'note' ORDER BY r.stated_at, r.id", space=space_id
    )
    return [memory_from(row) for row in rows]


async def counts_in(session: Session, space_id: int) -> tuple[int, int, int]:
    """Return how many channels other than DMs, notes and chips a space has."""
    (row,) = await session.rows(
        f"""
        SELECT (SELECT COUNT(*) FROM channels WHERE space_id = :space AND visibility <> 'dm'),
            (SELECT COUNT(*) {_IN_SPACE} AND r.kind = 'note'),
            (SELECT COUNT(*) FROM chips WHERE space_id = :space)
        """,
        space=space_id,
    )
    return row[0], row[1], row[2]


async def chip_ids(session: Session, space_id: int, skip: int, limit: int) -> list[int]:
    rows = await session.rows(
        """
        SELECT id FROM chips WHERE space_id = :space
        ORDER BY folded_name LIMIT :limit OFFSET :skip
        """,
        space=space_id,
        skip=skip,
        limit=limit,
    )
    return column(rows)
