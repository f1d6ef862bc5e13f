"""Queries for the optional embedder's vectors, which are made in id order, one model at a time."""

from collections.abc import Collection, Mapping

from bot.records import Kind, Ref
from bot.store.database import Session

_TABLES = (("messages", "message_vectors"), ("memories", "memory_vectors"))


async def next_texts(session: Session, model: str, limit: int) -> dict[Ref, str]:
    """Return the oldest messages, summaries and notes that this model has not embedded."""
    sql = """
        SELECT * FROM (
            SELECT 'message' AS kind, id, text FROM messages
            WHERE id > (SELECT COALESCE(MAX(id), 0) FROM message_vectors WHERE model = :model)
            ORDER BY id LIMIT :limit
        ) said UNION ALL SELECT * FROM (
            SELECT kind, id, text FROM memories WHERE kind IN ('summary', 'note')
            AND id > (SELECT COALESCE(MAX(id), 0) FROM memory_vectors WHERE model = :model)
            ORDER BY id LIMIT :limit
        ) kept
    """
    rows = await session.rows(sql, model=model, limit=limit)
    return {Ref(Kind(row[0]), row[1]): row[2] for row in rows}


async def reached(session: Session, model: str) -> tuple[int, int]:
    """Return the ids of the last message and the last memory that this model has embedded."""
    sql = """
        SELECT (SELECT MAX(id) FROM message_vectors WHERE model = :model),
               (SELECT MAX(id) FROM memory_vectors WHERE model = :model)
    """
    (row,) = await session.rows(sql, model=model)
    return row[0] or 0, row[1] or 0


async def discard_others(session: Session, model: str) -> None:
    """Delete other models' vectors, so that going back to one of them starts from the beginning."""
    for _, vectors in _TABLES:
        sql = f"DELETE FROM {vectors} WHERE model < :model OR model > :model"
        await session.rows(sql, model=model)


async def add(session: Session, model: str, found: Mapping[Ref, bytes]) -> None:
    """Store vectors, skipping items that were deleted while being embedded."""
    for (source, vectors), refs in zip(_TABLES, _by_table(found), strict=True):
        await session.each(
            f"""
            INSERT INTO {vectors} SELECT id, :model, :vector FROM {source} WHERE id = :id
            ON CONFLICT DO NOTHING
            """,
            ({"id": ref.id, "model": model, "vector": found[ref]} for ref in refs.values()),
        )


async def get(session: Session, model: str, wanted: Collection[Ref]) -> dict[Ref, bytes]:
    found: dict[Ref, bytes] = {}
    for (_, vectors), refs in zip(_TABLES, _by_table(wanted), strict=True):
        if refs:
            sql = f"SELECT id, vector, model FROM {vectors} WHERE id IN :ids"
            rows = await session.rows(sql, ids=set(refs))
            found |= {refs[row[0]]: row[1] for row in rows if row[2] == model}
    return found


def _by_table(refs: Collection[Ref]) -> tuple[dict[int, Ref], dict[int, Ref]]:
    return (
        {ref.id: ref for ref in refs if ref.kind is Kind.MESSAGE},
        {ref.id: ref for ref in refs if ref.kind is not Kind.MESSAGE},
    )
