"""Queries for decisions. A search returns whole series, as far as the audience may see them."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from bot.audience import Audience
from bot.records import Decision, Kind, Memory, Message
from bot.store import memories
from bot.store.audience_filter import MEMORY_IN_AUDIENCE, filter_values
from bot.store.database import Row, Session, column

SEARCH_LIMIT = 100

_COLUMNS = "r.*, d.conversation_id AS made_in, d.series_id, d.said_by, d.owner, d.due, d.reverses"
_TABLES = "decisions d JOIN memories r ON r.id = d.memory_id JOIN channels c ON c.id = r.channel_id"
_POSTS = "sources s JOIN messages m ON m.channel_id = s.channel_id AND m.post_id = s.post_id"


async def add(session: Session, decision: Decision, terms: Collection[str]) -> Memory:
    """Store a decision, to be found by these terms. With no `series_id`, it starts a series."""
    memory = await memories.add(session, decision.memory)
    decision = replace(decision, series_id=decision.series_id or memory.id)
    await session.rows(
        "INSERT INTO decisions VALUES (:id, :made_in, :series, :said_by, :owner, :due, :reverses)",
        id=memory.id,
        made_in=decision.conversation_id,
        series=decision.series_id,
        said_by=decision.said_by,
        owner=decision.owner,
        due=decision.due,
        reverses=decision.reverses,
    )
    sql = "INSERT INTO decision_terms VALUES (:id, :term)"
    await session.each(sql, ({"id": memory.id, "term": term} for term in terms))
    return memory


async def latest(session: Session, audience: Audience, limit: int) -> list[Decision]:
    clause = "ORDER BY r.stated_at DESC LIMIT :limit"
    return await _series(session, audience, clause, limit=limit)


async def topics(session: Session, audience: Audience, skip: int, limit: int) -> list[Decision]:
    """Return a page of whole series, counting from the one that changed last."""
    clause = """
        GROUP BY d.series_id ORDER BY MAX(r.stated_at) DESC, MAX(r.id) DESC
        LIMIT :limit OFFSET :skip
    """
    return await _series(session, audience, clause, skip=skip, limit=limit)


async def nearest_to(
    session: Session, audience: Audience, message: Message, limit: int
) -> list[Decision]:
    """Return the series of the decisions in a message's channel that are nearest to it in time."""
    clause = """
        AND r.channel_id = :channel AND d.conversation_id <> :conversation
        ORDER BY ABS(r.stated_at - :at) LIMIT :limit
    """
    place = {"channel": message.channel_id, "conversation": message.conversation_id}
    return await _series(session, audience, clause, **place, at=message.sent_at, limit=limit)


async def any_stored(session: Session) -> bool:
    return bool(await session.rows("SELECT 1 FROM decisions LIMIT 1"))


async def with_terms(
    session: Session, audience: Audience, terms: Collection[str]
) -> list[Decision]:
    """Return the series of the decisions that have the most of these terms."""
    if not terms:
        return []
    clause = """
        AND r.id IN (SELECT memory_id FROM decision_terms WHERE term IN :terms) ORDER BY (
            SELECT COUNT(*) FROM decision_terms t WHERE t.memory_id = r.id AND t.term IN :terms
        ) DESC, r.stated_at DESC LIMIT :limit
    """
    return await _series(session, audience, clause, terms=set(terms), limit=SEARCH_LIMIT)


async def citing(
    session: Session, audience: Audience, message_ids: Collection[int]
) -> list[Decision]:
    clause = f"AND r.id IN (SELECT s.memory_id FROM {_POSTS} WHERE m.id IN :ids)"
    return await _series(session, audience, clause, ids=set(message_ids))


async def details(session: Session, items: Iterable[object]) -> list[Decision]:
    """Return the rest of each decision among items that the caller has already been given."""
    if not (ids := _ids_among(items)):
        return []
    sql = f"SELECT {_COLUMNS} FROM {_TABLES} WHERE r.id IN :ids"
    return [_decision(row) for row in await session.rows(sql, ids=ids)]


async def made_in(session: Session, conversation_id: int) -> list[Decision]:
    """Return a conversation's decisions, for archiving it again. Do not show them."""
    sql = f"SELECT {_COLUMNS} FROM {_TABLES} WHERE d.conversation_id = :id ORDER BY r.id"
    return [_decision(row) for row in await session.rows(sql, id=conversation_id)]


async def dismiss(session: Session, items: Iterable[object]) -> None:
    """Keep the decisions among these from being noted again. Call it before deleting them."""
    sql = f"""
        INSERT INTO dismissed_sources SELECT DISTINCT m.id FROM {_POSTS} WHERE s.memory_id IN :ids
        ON CONFLICT DO NOTHING
    """
    if ids := _ids_among(items):
        await session.rows(sql, ids=ids)


async def any_dismissed(session: Session, sources: Iterable[Message]) -> bool:
    sql = "SELECT message_id FROM dismissed_sources WHERE message_id IN :ids"
    return bool(await session.rows(sql, ids=[message.id for message in sources]))


async def _series(
    session: Session, audience: Audience, clause: str, **values: object
) -> list[Decision]:
    visible, allowed = f"FROM {_TABLES} WHERE {MEMORY_IN_AUDIENCE}", filter_values(audience)
    rows = await session.rows(f"SELECT d.series_id {visible} {clause}", **allowed, **values)
    if not rows:
        return []
    sql = f"SELECT {_COLUMNS} {visible} AND d.series_id IN :series ORDER BY r.id"
    return [_decision(row) for row in await session.rows(sql, **allowed, series=set(column(rows)))]


def _ids_among(items: Iterable[object]) -> list[int]:
    return [item.id for item in items if isinstance(item, Memory) and item.kind is Kind.DECISION]


def _decision(row: Row) -> Decision:
    return Decision(
        memory=memories.memory_from(row),
        conversation_id=row["made_in"],
        series_id=row["series_id"],
        said_by=row["said_by"],
        owner=row["owner"],
        due=row["due"],
        reverses=bool(row["reverses"]),
    )
