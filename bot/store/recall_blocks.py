"""Queries for the stored recall index.

A block is never edited. Whatever changes or deletes one of its items deletes the whole block in the
same transaction, so the index holds no word that the rows do not.
"""

import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

from bot.audience import Reach
from bot.events import Visibility
from bot.records import Kind, Memory, Message
from bot.store.database import Session
from bot.store.pruning import PRUNED_SINCE
from bot.store.recall import INDEXED, Stretch


class Owner(NamedTuple):
    """A channel or, with no `channel_id`, a space's public channels."""

    space_id: int | None
    channel_id: int | None


class BlockHeader(NamedTuple):
    """Describes a stored block. `items` is how many messages or summaries it holds."""

    owner: Owner
    stretch: Stretch
    items: int
    is_full: bool
    version: str
    id: int = 0


class Tally(NamedTuple):
    """How many messages or summaries one channel has with one reach, and the last id."""

    space_id: int
    channel_id: int
    visibility: Visibility
    guests: bool
    reach: Reach
    items: int
    last: int


async def tallies(session: Session, kind: Kind, least: int) -> list[Tally]:
    """Count the items of every public channel, and of any other that has at least `least`."""
    sql = f"""
        SELECT c.space_id, c.id, c.visibility, c.guests, t.reach, t.items, t.last_id
        FROM (
            SELECT channel_id, reach, COUNT(*) AS items, MAX(id) AS last_id,
                SUM(COUNT(*)) OVER (PARTITION BY channel_id) AS in_channel
            FROM {INDEXED[kind]} i GROUP BY channel_id, reach
        ) t JOIN channels c ON c.id = t.channel_id
        WHERE c.visibility = 'public' OR t.in_channel >= :least
    """
    return [
        Tally(row[0], row[1], Visibility(row[2]), bool(row[3]), Reach(row[4]), row[5], row[6])
        for row in await session.rows(sql, least=least)
    ]


async def first_ids(session: Session, stretch: Stretch) -> dict[int, int]:
    """Return the id of the first item in each of a stretch's channels that has any."""
    sql = f"""
        SELECT c.id, (
            SELECT MIN(id) FROM {INDEXED[stretch.kind]} i
            WHERE channel_id = c.id AND reach = :reach
        ) FROM channels c WHERE c.id IN :channels
    """
    firsts: dict[int, int] = {}
    for reach in stretch.reaches:
        for row in await session.rows(sql, channels=stretch.channels, reach=reach):
            if row[1]:
                firsts[row[0]] = min(row[1], firsts.get(row[0], row[1]))
    return firsts


async def headers(session: Session, owner: Owner, kind: Kind) -> list[BlockHeader]:
    """Return an owner's blocks, oldest items first."""
    sql = """
        SELECT id, after_id, until_id, items, is_full, version, reaches, channels FROM index_blocks
        WHERE kind = :kind
            AND (channel_id = :channel_id OR (channel_id IS NULL AND space_id = :public_of))
        ORDER BY after_id
    """
    public_of = None if owner.channel_id else owner.space_id
    found = []
    for row in await session.rows(sql, kind=kind, channel_id=owner.channel_id, public_of=public_of):
        channels = frozenset(json.loads(row["channels"]))
        reaches = frozenset(map(Reach, json.loads(row["reaches"])))
        stretch = Stretch(kind, channels, reaches, row["after_id"], row["until_id"])
        details = row["items"], bool(row["is_full"]), row["version"], row["id"]
        found.append(BlockHeader(owner, stretch, *details))
    return found


async def data_of(session: Session, block_id: int) -> bytes | None:
    """Return a block's contents, if it still exists. Unfiltered, so for the index only."""
    rows = await session.rows("SELECT data FROM index_blocks WHERE id = :id", id=block_id)
    return rows[0][0] if rows else None


async def is_outdated(session: Session, stretch: Stretch, since: int, people: set[int]) -> bool:
    """Return whether an item has changed after the log entry `since`, or a speaker was merged."""
    sql = f"""
        SELECT {PRUNED_SINCE.format(":since")} OR EXISTS (
            SELECT 1 FROM removals WHERE id > :since AND kind = :kind
                AND channel_id IN :channels AND item_id > :after AND item_id <= :until
        ), (SELECT COUNT(*) FROM people WHERE id IN :people)
    """
    (row,) = await session.rows(sql, **stretch._asdict(), since=since, people=people)
    return bool(row[0]) or row[1] < len(people)


async def put(session: Session, header: BlockHeader, data: bytes) -> None:
    """Store a block in place of any that it overlaps."""
    stretch = header.stretch
    values = header._asdict() | header.owner._asdict() | stretch._asdict()
    sql = """
        DELETE FROM index_blocks
        WHERE space_id = :space_id AND channel_id IS NOT DISTINCT FROM :channel_id
            AND kind = :kind AND until_id > :after AND after_id < :until
    """
    await session.rows(sql, **header.owner._asdict(), **stretch._asdict())
    sql = """
        INSERT INTO index_blocks (space_id, channel_id, kind, after_id, until_id, items, is_full,
            version, reaches, channels, data)
        VALUES (:space_id, :channel_id, :kind, :after, :until, :items, :is_full,
            :version, :reaches, :channels, :data)
    """
    del values["owner"], values["stretch"]
    lists = {name: json.dumps(sorted(values[name])) for name in ("reaches", "channels")}
    await session.rows(sql, **values | lists, data=data)


async def delete(session: Session, ids: Collection[int]) -> None:
    await session.rows("DELETE FROM index_blocks WHERE id IN :ids", ids=ids)


async def delete_holding(session: Session, items: Iterable[Message | Memory]) -> None:
    """Delete the blocks that may hold any of these items."""
    sql = """
        DELETE FROM index_blocks
        WHERE space_id = (SELECT space_id FROM channels WHERE id = :channel)
            AND kind = :kind AND until_id >= :id AND after_id < :id
            AND (channel_id = :channel OR (channel_id IS NULL AND :public))
    """
    values = (
        {**item.ref._asdict(), "channel": item.channel_id, "public": item.reach is Reach.PUBLIC}
        for item in items
        if item.ref.kind in INDEXED
    )
    await session.each(sql, values)


async def delete_spoken_by(session: Session, person_id: int) -> None:
    """Delete the blocks that may hold a person's messages or documents."""
    sql = """
        DELETE FROM index_blocks WHERE kind = 'message' AND EXISTS (
            SELECT 1 FROM messages m JOIN channels c ON c.id = m.channel_id
            WHERE m.person_id = :person AND m.id > after_id AND m.id <= until_id
                AND c.space_id = index_blocks.space_id
                AND COALESCE(index_blocks.channel_id = c.id, m.reach = 'public')
        )
    """
    await session.rows(sql, person=person_id)
    sql = """
        DELETE FROM index_blocks WHERE kind = 'passage' AND EXISTS (
            SELECT 1 FROM memories m WHERE m.person_id = :person AND m.kind = 'passage'
                AND m.id > after_id AND m.id <= until_id
        )
    """
    await session.rows(sql, person=person_id)
