"""Queries that keep the recall index in sync with the database.

A space's ids are in commit order, so its rows up to a given id are a fixed set, apart from logged
removals. No segment spans two spaces.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.audience import Audience, Reach
from bot.records import Kind, Memory, Message, Ref
from bot.store import documents, memories, messages
from bot.store.audience_filter import (
    IN_AUDIENCE,
    MEMORY_IN_AUDIENCE,
    MESSAGE_NOT_SET_ASIDE,
    filter_values,
)
from bot.store.database import Session, column

_WITHIN = "channel_id IN :channels AND reach IN :reaches AND id > :after AND id <= :until"
_REACHES = ", ".join(f"('{reach}')" for reach in Reach)
_HEARD_PLACES = f"""(
    SELECT id AS channel_id, stamps.column1 AS reach
    FROM channels, (VALUES {_REACHES}) stamps WHERE id = :here
    UNION SELECT id, 'dm' FROM channels WHERE owner_id = :confidant
    UNION SELECT id, 'public' FROM channels WHERE space_id = :open_space AND visibility = 'public'
) r JOIN channels c ON c.id = r.channel_id WHERE {IN_AUDIENCE}"""

INDEXED = {
    Kind.MESSAGE: "messages",
    Kind.SUMMARY: "(SELECT id, channel_id, reach FROM memories WHERE kind = 'summary')",
    Kind.PASSAGE: "(SELECT id, channel_id, reach FROM memories WHERE kind = 'passage')",
}
"""Where each kind that has a stored index is."""


class Latest(NamedTuple):
    """The last ids for one channel and reach, and in the removal log. 0 means none."""

    channel_id: int
    reach: Reach
    message: int
    summary: int
    removal: int
    passage: int = 0


class Stretch(NamedTuple):
    """The messages, the summaries or the passages of some channels between two ids."""

    kind: Kind
    channels: frozenset[int]
    reaches: frozenset[Reach]
    after: int
    until: int


class Removal(NamedTuple):
    """An entry in the log of deleted items."""

    id: int
    ref: Ref
    channel_id: int


async def latest(session: Session, audience: Audience, skip: Collection[Ref]) -> list[Latest]:
    """Return the last ids of each channel and reach that the audience may see, ignoring `skip`."""
    rows = await session.rows(
        f"""
        SELECT r.channel_id, r.reach,
            (SELECT MAX(id) FROM messages
             WHERE channel_id = r.channel_id AND reach = r.reach AND id NOT IN :messages),
            (SELECT MAX(id) FROM memories WHERE channel_id = r.channel_id AND kind = 'summary'
             AND reach = r.reach AND id NOT IN :summaries),
            (SELECT MAX(id) FROM removals)
        FROM {_HEARD_PLACES}
        """,
        **filter_values(audience),
        messages=[ref.id for ref in skip if ref.kind is Kind.MESSAGE],
        summaries=[ref.id for ref in skip if ref.kind is Kind.SUMMARY],
    )
    return [Latest(row[0], Reach(row[1]), row[2] or 0, row[3] or 0, row[4] or 0) for row in rows]


async def latest_passages(session: Session, audience: Audience) -> list[Latest]:
    """Like `latest`, but for the passages of documents. Empty if nobody has kept a document."""
    sql = f"""
        SELECT r.channel_id, r.reach, (SELECT MAX(id) FROM removals), (
            SELECT MAX(id) FROM memories
            WHERE channel_id = r.channel_id AND kind = 'passage' AND reach = r.reach
        ) FROM {_HEARD_PLACES}
    """
    if not await session.rows("SELECT 1 FROM documents LIMIT 1"):
        return []
    rows = await session.rows(sql, **filter_values(audience))
    return [Latest(row[0], Reach(row[1]), 0, 0, row[2] or 0, row[3] or 0) for row in rows]


async def in_batches(session: Session, stretch: Stretch, size: int) -> list[Stretch]:
    """Split an id range into consecutive ranges of at most `size` rows."""
    sql = f"""
        SELECT id FROM (
            SELECT id, ROW_NUMBER() OVER (ORDER BY id) AS place
            FROM {INDEXED[stretch.kind]} i WHERE {_WITHIN}
        ) numbered WHERE place % :size = 0 ORDER BY id
    """
    rows = await session.rows(sql, **stretch._asdict(), size=size)
    cuts = column(rows)
    ends = zip([stretch.after, *cuts], [*cuts, stretch.until], strict=True)
    return [stretch._replace(after=after, until=until) for after, until in ends]


async def items_in(session: Session, stretch: Stretch) -> Sequence[Message | Memory]:
    """Return the rows in an id range, oldest first. Unfiltered, so for the index only."""
    if stretch.kind is Kind.MESSAGE:
        sql = f"SELECT * FROM messages r WHERE {_WITHIN} AND {MESSAGE_NOT_SET_ASIDE} ORDER BY id"
        return [messages.message_from(row) for row in await session.rows(sql, **stretch._asdict())]
    sql = f"SELECT * FROM memories WHERE {_WITHIN} AND kind = :kind ORDER BY id"
    found = [memories.memory_from(row) for row in await session.rows(sql, **stretch._asdict())]
    if stretch.kind is Kind.PASSAGE:  # It can also be found by its document's name and its page.
        labels = await documents.labels_of(session, [item.ref for item in found])
        return [replace(p, text=f"{p.title}\n{labels.get(p.id, '')}\n{p.text}") for p in found]
    return found


async def last_messages(session: Session, stretch: Stretch, limit: int) -> list[Message]:
    """Return the last messages in an id range, oldest first. Unfiltered, so for the index only."""
    sql = f"""
        SELECT * FROM messages
        WHERE id IN (
            SELECT id FROM messages r WHERE {_WITHIN} AND {MESSAGE_NOT_SET_ASIDE}
            ORDER BY id DESC LIMIT :limit
        )
        ORDER BY id
    """
    rows = await session.rows(sql, **stretch._asdict(), limit=limit)
    return [messages.message_from(row) for row in rows]


async def names_in(session: Session, stretch: Stretch) -> list[tuple[int, str]]:
    """Return each person who wrote in an id range, with each name that they used."""
    sql = f"""
        SELECT DISTINCT person_id, author FROM messages r
        WHERE {_WITHIN} AND {MESSAGE_NOT_SET_ASIDE} AND person_id IS NOT NULL
    """
    return [(row[0], row[1]) for row in await session.rows(sql, **stretch._asdict())]


async def usable_notes(session: Session, audience: Audience, limit: int) -> set[Ref]:
    sql = f"""
        SELECT r.id FROM memories r JOIN channels c ON c.id = r.channel_id
        WHERE r.id IN (
            SELECT id FROM memories WHERE person_id = :confidant AND kind = 'note'
            UNION SELECT id FROM memories WHERE channel_id = :here AND kind = 'note'
            UNION SELECT n.id FROM channels h JOIN memories n ON n.channel_id = h.id
            WHERE n.kind = 'note' AND h.space_id = :open_space AND h.visibility = 'public'
            UNION SELECT memory_id FROM shares WHERE space_id = :open_space
        ) AND r.kind = 'note' AND {MEMORY_IN_AUDIENCE} ORDER BY r.id DESC LIMIT :limit
    """
    rows = await session.rows(sql, **filter_values(audience), limit=limit)
    return {Ref(Kind.NOTE, row[0]) for row in rows}


async def removals_after(session: Session, after: int, limit: int) -> list[Removal]:
    sql = """
        SELECT id, kind, item_id, channel_id FROM removals WHERE id > :after
        ORDER BY id LIMIT :limit
    """
    rows = await session.rows(sql, after=after, limit=limit)
    return [Removal(row[0], Ref(Kind(row[1]), row[2]), row[3]) for row in rows]


async def heard(
    session: Session, audience: Audience, refs: Collection[Ref]
) -> Mapping[Ref, Message | Memory]:
    """Return those of `refs` that still exist and that the audience may see."""
    items: list[Message | Memory] = []
    if ids := [ref.id for ref in refs if ref.kind is Kind.MESSAGE]:
        items += await messages.get(session, audience, ids)
    if ids := [ref.id for ref in refs if ref.kind is not Kind.MESSAGE]:
        items += await memories.get(session, audience, ids)
    return {item.ref: item for item in items}
