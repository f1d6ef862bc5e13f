"""Queries for facts, summaries, notes and decisions, which share one table and one filter."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import asdict
from datetime import datetime

from bot.audience import Audience, Reach
from bot.errors import InputError
from bot.records import Change, Keyword, Kind, Memory
from bot.store.audience_filter import (
    MEMORY_IN_AUDIENCE,
    MEMORY_NOT_DELETED,
    MEMORY_SHOWN,
    filter_values,
)
from bot.store.database import Row, Session, from_timestamp

_LATEST_CONVERSATIONS = 1000
_MATCHING_NOTES = 200
_WITH_CHANNEL = "SELECT r.* FROM memories r JOIN channels c ON c.id = r.channel_id"
_HEARD = f"{_WITH_CHANNEL} WHERE {MEMORY_IN_AUDIENCE}"


async def add(session: Session, memory: Memory) -> Memory:
    sql = """
        INSERT INTO memories (kind, channel_id, reach, person_id, conversation_id, title, text,
                              change, own_words, for_everyone, link, stated_at)
        VALUES (:kind, :channel_id, :reach, :person_id, :conversation_id, :title, :text,
                :change, :own_words, :for_everyone, :link, :stated_at)
        RETURNING *
    """
    (row,) = await session.rows(sql, **asdict(memory))
    return memory_from(row)


async def check_room(session: Session, memory: Memory, limit: int) -> None:
    """Raise `InputError` if the person already has `limit` memories of this kind."""
    sql = "SELECT COUNT(*) FROM memories WHERE person_id = :person AND kind = :kind"
    (row,) = await session.rows(sql, person=memory.person_id, kind=memory.kind)
    if row[0] >= limit:
        raise InputError(f"I can keep {limit:,} {memory.kind}s per person. Forget some first.")


async def get(session: Session, audience: Audience, ids: Collection[int]) -> list[Memory]:
    return await _visible(session, audience, "r.id IN :ids ORDER BY r.id", ids=set(ids))


async def shown(session: Session, audience: Audience, ids: Collection[int]) -> list[Memory]:
    """Like `get`, but with those that are set aside. For people to read, never for a prompt."""
    sql = f"{_WITH_CHANNEL} WHERE {MEMORY_SHOWN} AND r.id IN :ids ORDER BY r.id"
    rows = await session.rows(sql, **filter_values(audience), ids=set(ids))
    return [memory_from(row) for row in rows]


async def statements_of(session: Session, person_id: int, key: str) -> list[Memory]:
    """Return one key's statements for every audience, oldest first. Do not show them."""
    sql = f"""
        SELECT * FROM memories r WHERE person_id = :person AND kind = 'fact' AND title = :key
        AND {MEMORY_NOT_DELETED} ORDER BY stated_at, id
    """
    return [memory_from(row) for row in await session.rows(sql, person=person_id, key=key)]


async def redate(session: Session, memory_id: int, stated_at: datetime) -> None:
    sql = "UPDATE memories SET stated_at = :stated_at WHERE id = :id"
    await session.rows(sql, id=memory_id, stated_at=stated_at)


async def facts_about(session: Session, audience: Audience, people: set[int]) -> list[Memory]:
    """Return every statement about these people, past ones too, in the order they were made."""
    clause = "r.person_id IN :people AND r.kind = 'fact' ORDER BY r.stated_at, r.id"
    return await _visible(session, audience, clause, people=people)


async def speaker_summaries(session: Session, audience: Audience, limit: int) -> list[Memory]:
    """Return the summaries of the last conversations that the speaker was in, newest first."""
    clause = """
        r.conversation_id IN (
            SELECT conversation_id FROM speakers WHERE person_id = :speaker AND NOT imported
            ORDER BY conversation_id DESC LIMIT :latest
        )
        ORDER BY r.stated_at DESC, r.id DESC LIMIT :limit
    """
    return await _visible(session, audience, clause, limit=limit, latest=_LATEST_CONVERSATIONS)


async def channel_summaries(session: Session, audience: Audience, limit: int) -> list[Memory]:
    """Return this channel's summaries, newest first."""
    clause = """
        r.channel_id = :here AND r.kind = 'summary'
        ORDER BY r.stated_at DESC, r.id DESC LIMIT :limit
    """
    return await _visible(session, audience, clause, limit=limit)


async def notes_with(session: Session, audience: Audience, terms: set[str]) -> list[Memory]:
    """Return the notes with the most weight in keywords that start with one of these terms."""
    sql = f"""
        SELECT * FROM memories WHERE id IN (
            SELECT r.id FROM (
                SELECT memory_id, SUM(weight) AS weight FROM keywords WHERE head IN :terms
                GROUP BY memory_id
            ) k JOIN memories r ON r.id = k.memory_id JOIN channels c ON c.id = r.channel_id
            WHERE {MEMORY_IN_AUDIENCE} ORDER BY k.weight DESC, r.id DESC LIMIT {_MATCHING_NOTES}
        )
    """
    rows = await session.rows(sql, **filter_values(audience), terms=terms)
    return [memory_from(row) for row in rows]


async def notes(session: Session, audience: Audience, limit: int) -> list[Memory]:
    """Return the notes that the speaker can use here, newest first."""
    clause = """
        r.id IN (
            SELECT id FROM memories WHERE person_id = :speaker AND kind = 'note'
            UNION SELECT n.id FROM channels h JOIN memories n ON n.channel_id = h.id
            WHERE n.kind = 'note' AND (h.id = :here OR h.space_id = :open_space)
            UNION SELECT memory_id FROM shares WHERE space_id = :open_space
        ) AND r.kind = 'note' ORDER BY r.id DESC LIMIT :limit
    """
    return await _visible(session, audience, clause, limit=limit)


async def belonging_to(session: Session, person_id: int) -> list[Memory]:
    """Return a person's facts and notes, and the summaries and decisions that they are part of.

    Show these only to them.
    """
    sql = """
        SELECT * FROM memories WHERE person_id = :person AND kind IN ('fact', 'note')
        UNION ALL SELECT * FROM memories
        WHERE conversation_id IN (SELECT conversation_id FROM speakers WHERE person_id = :person)
        UNION ALL SELECT * FROM memories WHERE id IN (
            SELECT d.memory_id FROM speakers p
            JOIN decisions d ON d.conversation_id = p.conversation_id
            JOIN sources s ON s.memory_id = d.memory_id
            JOIN messages m ON m.channel_id = s.channel_id AND m.post_id = s.post_id
            WHERE p.person_id = :person AND m.person_id = :person
        )
        ORDER BY stated_at, id
    """
    rows = await session.rows(sql, person=person_id)
    return [memory_from(row) for row in rows]


async def unfiltered(session: Session, memory_id: int) -> Memory | None:
    """Skip the audience filter. The caller must not show the result, or must check its owner."""
    sql = f"SELECT * FROM memories r WHERE id = :id AND {MEMORY_NOT_DELETED}"
    rows = await session.rows(sql, id=memory_id)
    return memory_from(rows[0]) if rows else None


async def summary_of(session: Session, conversation_id: int) -> Memory | None:
    sql = "SELECT * FROM memories WHERE conversation_id = :id"
    rows = await session.rows(sql, id=conversation_id)
    return memory_from(rows[0]) if rows else None


async def label(session: Session, note_id: int, title: str, heads: Mapping[Keyword, str]) -> None:
    """Replace a note's title and keywords. `heads` gives each keyword's first term."""
    await session.rows("UPDATE memories SET title = :title WHERE id = :id", id=note_id, title=title)
    await session.rows("DELETE FROM keywords WHERE memory_id = :id", id=note_id)
    await session.each(
        "INSERT INTO keywords VALUES (:id, :word, :weight, :head)",
        ({"id": note_id, **keyword._asdict(), "head": head} for keyword, head in heads.items()),
    )


async def keywords_of(session: Session, ids: Collection[int]) -> Mapping[int, list[Keyword]]:
    sql = "SELECT * FROM keywords WHERE memory_id IN :ids ORDER BY weight DESC, word"
    rows = await session.rows(sql, ids=set(ids))
    found: dict[int, list[Keyword]] = defaultdict(list)
    for row in rows:
        found[row["memory_id"]].append(Keyword(row["word"], row["weight"]))
    return found


async def share(session: Session, ids: Collection[int], space_id: int) -> None:
    sql = "INSERT INTO shares VALUES (:id, :space) ON CONFLICT DO NOTHING"
    await session.each(sql, ({"id": memory_id, "space": space_id} for memory_id in ids))


async def share_alike(session: Session, ids: Collection[int], model_id: int) -> None:
    """Share memories with the same spaces as the memory `model_id`."""
    sql = """
        INSERT INTO shares SELECT m.id, s.space_id FROM memories m, shares s
        WHERE m.id IN :ids AND s.memory_id = :model ON CONFLICT DO NOTHING
    """
    await session.rows(sql, ids=ids, model=model_id)


async def unshare(session: Session, ids: Collection[int], space_id: int) -> None:
    sql = "DELETE FROM shares WHERE memory_id IN :ids AND space_id = :space"
    await session.rows(sql, ids=ids, space=space_id)


async def keep_to_dms(session: Session, ids: Collection[int]) -> None:
    await session.rows("DELETE FROM shares WHERE memory_id IN :ids", ids=ids)
    await session.rows("UPDATE memories SET reach = 'dm' WHERE id IN :ids", ids=ids)


async def shared_with(session: Session, ids: Collection[int]) -> Mapping[int, list[str]]:
    """Return the names of the spaces that each memory has been shared with."""
    sql = """
        SELECT memory_id, name FROM shares JOIN spaces ON spaces.id = shares.space_id
        WHERE memory_id IN :ids ORDER BY name
    """
    rows = await session.rows(sql, ids=set(ids))
    found: dict[int, list[str]] = defaultdict(list)
    for row in rows:
        found[row["memory_id"]].append(row["name"])
    return found


async def _visible(
    session: Session, audience: Audience, clause: str, **values: object
) -> list[Memory]:
    rows = await session.rows(f"{_HEARD} AND {clause}", **filter_values(audience), **values)
    return [memory_from(row) for row in rows]


def memory_from(row: Row) -> Memory:
    return Memory(
        id=row["id"],
        kind=Kind(row["kind"]),
        channel_id=row["channel_id"],
        reach=Reach(row["reach"]),
        person_id=row["person_id"],
        conversation_id=row["conversation_id"],
        title=row["title"],
        text=row["text"],
        change=Change(row["change"]),
        own_words=bool(row["own_words"]),
        for_everyone=bool(row["for_everyone"]),
        link=row["link"],
        stated_at=from_timestamp(row["stated_at"]),
    )
