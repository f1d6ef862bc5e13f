"""What an API space holds, a page at a time. Each list is in the order of its ids."""

from typing import NamedTuple

from bot.audience import Audience
from bot.records import Kind, Memory, Message
from bot.store import jobs
from bot.store.audible import AUDIBLE, AUDIBLE_MEMORY, heard_by
from bot.store.database import Session
from bot.store.memories import memory_from
from bot.store.messages import message_from


class Member(NamedTuple):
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
    rows = await session.rows(
        f"""
        SELECT r.* FROM messages r JOIN channels c ON c.id = r.channel_id
        WHERE r.channel_id = :here AND r.id > :after AND {AUDIBLE} ORDER BY r.id LIMIT :limit
        """,
        **heard_by(audience),
        after=after,
        limit=limit,
    )
    return [message_from(row) for row in rows]


async def memories_after(
    session: Session, audience: Audience, kind: Kind, after: int, limit: int
) -> list[Memory]:
    """Return the memories of one kind that the audience may hear."""
    rows = await session.rows(
        f"""
        SELECT r.* FROM memories r JOIN channels c ON c.id = r.channel_id
        WHERE c.space_id = :open_space AND r.kind = :kind AND r.id > :after AND {AUDIBLE_MEMORY}
        ORDER BY r.id LIMIT :limit
        """,
        **heard_by(audience),
        kind=kind,
        after=after,
        limit=limit,
    )
    return [memory_from(row) for row in rows]


async def note_saying(
    session: Session, channel_id: int, person_id: int, text: str, *, for_everyone: bool
) -> int | None:
    """Return the id of the note in which a person has already kept this text here."""
    rows = await session.rows(
        """
        SELECT id FROM memories WHERE person_id = :person AND kind = 'note'
        AND channel_id = :channel AND for_everyone = :for_everyone AND text = :text LIMIT 1
        """,
        person=person_id,
        channel=channel_id,
        for_everyone=for_everyone,
        text=text,
    )
    return rows[0][0] if rows else None


async def members_after(session: Session, prefix: str, after: int, limit: int) -> list[Member]:
    """Return the people whose identities start with `prefix`, but for those who were erased."""
    rows = await session.rows(
        """
        SELECT p.id, i.identity, p.name FROM people p JOIN identities i ON i.person_id = p.id
        WHERE p.id > :after AND p.name <> ''
        AND substr(i.identity, 1, length(CAST(:prefix AS TEXT))) = :prefix
        ORDER BY p.id LIMIT :limit
        """,
        prefix=prefix,
        after=after,
        limit=limit,
    )
    return [Member(row[0], row[1].removeprefix(prefix), row[2]) for row in rows]


async def archiving_in(session: Session, channel_id: int) -> list[Archiving]:
    rows = await session.rows(
        """
        SELECT j.subject, j.error FROM jobs j JOIN conversations v ON v.id = j.subject
        WHERE j.kind = :kind AND v.channel_id = :channel
        """,
        kind=jobs.ARCHIVE,
        channel=channel_id,
    )
    return [Archiving(row[0], row[1]) for row in rows]
