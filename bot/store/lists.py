"""Paged queries for the web app and the API, so that long lists open as fast as short ones."""

from collections.abc import Collection
from typing import NamedTuple

from bot.audience import Audience
from bot.records import Kind, Memory, Message, Ref
from bot.store import jobs
from bot.store.audience_filter import IN_AUDIENCE, MEMORY_IN_AUDIENCE, filter_values
from bot.store.database import Session, column
from bot.store.memories import memory_from
from bot.store.messages import message_from

_IN_SPACE = "FROM memories r JOIN channels c ON c.id = r.channel_id WHERE c.space_id = :space"
_BROWSABLE = "(r.person_id = :person OR (r.for_everyone AND r.kind <> 'fact'))"


async def message_ids(session: Session, channel_id: int, before: int, limit: int) -> list[int]:
    """Return the ids of a channel's last messages before one, newest first.

    An import stores messages out of order, so they go by time. If `before` is not stored, the
    list starts at the nearest lower id; if it is above them all, at the newest message.
    """
    sql = """
        SELECT sent_at FROM messages WHERE channel_id = :channel AND id <= :before
        AND EXISTS (SELECT 1 FROM messages WHERE channel_id = :channel AND id >= :before)
        ORDER BY id DESC LIMIT 1
    """
    times = column(await session.rows(sql, channel=channel_id, before=before))
    earlier = "sent_at <= :until AND (sent_at < :until OR id < :before)"
    sql = f"""
        SELECT id FROM messages WHERE channel_id = :channel
        AND {earlier if times else "id < :before"} ORDER BY sent_at DESC, id DESC LIMIT :limit
    """
    values = {"before": before, "until": next(iter(times), None), "limit": limit}
    return column(await session.rows(sql, channel=channel_id, **values))


async def last_message_ids(session: Session, space_id: int) -> list[int]:
    """Return each channel's last message id, if any."""
    sql = """
        SELECT (
            SELECT id FROM messages WHERE channel_id = c.id ORDER BY sent_at DESC, id DESC LIMIT 1
        ) FROM channels c WHERE c.space_id = :space
    """
    rows = await session.rows(sql, space=space_id)
    return list(filter(None, column(rows)))


async def influenced_among(session: Session, reply_ids: Collection[int]) -> set[int]:
    sql = "SELECT DISTINCT reply_id FROM uses WHERE reply_id IN :ids"
    return set(column(await session.rows(sql, ids=reply_ids)))


async def memories_in(
    session: Session, space_id: int, person_id: int, kind: Kind, skip: int, limit: int
) -> list[Memory]:
    """Return what one person may browse of a project's memory, newest first."""
    sql = f"""
        SELECT r.* {_IN_SPACE} AND r.kind = :kind AND {_BROWSABLE}
        ORDER BY r.stated_at DESC, r.id DESC LIMIT :limit OFFSET :skip
    """
    rows = await session.rows(
        sql, space=space_id, person=person_id, kind=kind, skip=skip, limit=limit
    )
    return [memory_from(row) for row in rows]


async def memory_in(
    session: Session, space_id: int, ref: Ref, browsed_by: int | None = None
) -> Memory | None:
    """Return one of a space's memories. Given a person, only one that they may browse."""
    condition = "" if browsed_by is None else f"AND {_BROWSABLE}"
    sql = f"SELECT r.* {_IN_SPACE} AND r.kind = :kind AND r.id = :id {condition}"
    rows = await session.rows(sql, space=space_id, person=browsed_by, kind=ref.kind, id=ref.id)
    return memory_from(rows[0]) if rows else None


async def every_note_in(session: Session, space_id: int) -> list[Memory]:
    sql = f"SELECT r.* {_IN_SPACE} AND r.kind = 'note' ORDER BY r.stated_at, r.id"
    rows = await session.rows(sql, space=space_id)
    return [memory_from(row) for row in rows]


async def counts_in(session: Session, space_id: int) -> tuple[int, int, int]:
    """Return how many channels other than DMs, notes and chips a space has."""
    sql = f"""
        SELECT (SELECT COUNT(*) FROM channels WHERE space_id = :space AND visibility <> 'dm'),
            (SELECT COUNT(*) {_IN_SPACE} AND r.kind = 'note'),
            (SELECT COUNT(*) FROM chips WHERE space_id = :space)
    """
    (row,) = await session.rows(sql, space=space_id)
    return row[0], row[1], row[2]


async def chip_ids(session: Session, space_id: int, skip: int, limit: int) -> list[int]:
    sql = """
        SELECT id FROM chips WHERE space_id = :space
        ORDER BY folded_name LIMIT :limit OFFSET :skip
    """
    return column(await session.rows(sql, space=space_id, skip=skip, limit=limit))


class Member(NamedTuple):
    """A person in an API space."""

    id: int
    key: str
    name: str


class Archiving(NamedTuple):
    """A conversation that waits to be archived, and why its last try failed, if it did."""

    conversation_id: int
    error: str


async def messages_after(
    session: Session, audience: Audience, after: int, limit: int
) -> list[Message]:
    """Return the messages of the audience's own channel."""
    sql = f"""
        SELECT r.* FROM messages r JOIN channels c ON c.id = r.channel_id
        WHERE r.channel_id = :here AND r.id > :after AND {IN_AUDIENCE} ORDER BY r.id LIMIT :limit
    """
    rows = await session.rows(sql, **filter_values(audience), after=after, limit=limit)
    return [message_from(row) for row in rows]


async def memories_after(
    session: Session, audience: Audience, kind: Kind, after: int, limit: int
) -> list[Memory]:
    sql = f"""
        SELECT r.* FROM memories r JOIN channels c ON c.id = r.channel_id
        WHERE c.space_id = :open_space AND r.kind = :kind AND r.id > :after AND {MEMORY_IN_AUDIENCE}
        ORDER BY r.id LIMIT :limit
    """
    rows = await session.rows(sql, **filter_values(audience), kind=kind, after=after, limit=limit)
    return [memory_from(row) for row in rows]


async def note_saying(
    session: Session, channel_id: int, person_id: int, text: str, *, for_everyone: bool
) -> int | None:
    """Return the id of a person's note in this channel with exactly this text."""
    sql = """
        SELECT id FROM memories WHERE person_id = :person AND kind = 'note'
        AND channel_id = :channel AND for_everyone = :for_everyone AND text = :text LIMIT 1
    """
    rows = await session.rows(
        sql, person=person_id, channel=channel_id, for_everyone=for_everyone, text=text
    )
    return rows[0][0] if rows else None


async def members_after(session: Session, prefix: str, after: int, limit: int) -> list[Member]:
    """Return the people whose identities start with `prefix`, except erased ones."""
    sql = """
        SELECT p.id, i.identity, p.name FROM people p JOIN identities i ON i.person_id = p.id
        WHERE p.id > :after AND p.name <> ''
        AND substr(i.identity, 1, length(CAST(:prefix AS TEXT))) = :prefix
        ORDER BY p.id LIMIT :limit
    """
    rows = await session.rows(sql, prefix=prefix, after=after, limit=limit)
    return [Member(row[0], row[1].removeprefix(prefix), row[2]) for row in rows]


async def archiving_in(session: Session, channel_id: int) -> list[Archiving]:
    sql = """
        SELECT j.subject, j.error FROM jobs j JOIN conversations v ON v.id = j.subject
        WHERE j.kind = :kind AND v.channel_id = :channel
    """
    rows = await session.rows(sql, kind=jobs.ARCHIVE, channel=channel_id)
    return [Archiving(row[0], row[1]) for row in rows]
