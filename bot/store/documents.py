"""Queries for documents. Their passages are memories, so they pass the same audience filter."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, replace

from bot.audience import Audience
from bot.records import Document, Kind, Memory, Ref
from bot.store import memories
from bot.store.audience_filter import MEMORY_IN_AUDIENCE, filter_values
from bot.store.database import Row, Session, column, from_timestamp
from bot.text.cleaning import folded

# With CROSS JOIN, SQLite starts from the documents and not from their many passages.
_TABLES = """
    documents d CROSS JOIN memories r JOIN channels c ON c.id = r.channel_id WHERE r.id = d.id
"""


async def add(
    session: Session, document: Document, sections: Sequence[tuple[str, str]]
) -> Document:
    """Store a document. Each section is a label and a text, and becomes a passage."""
    first = await memories.add(session, replace(document.first, text=sections[0][1]))
    sql = """
        INSERT INTO memories (kind, channel_id, reach, person_id, title, text,
                              change, own_words, for_everyone, link, stated_at)
        SELECT kind, channel_id, reach, person_id, title, :text,
               change, own_words, for_everyone, link, stated_at
        FROM memories WHERE id = :id
    """
    await session.each(sql, ({"id": first.id, "text": text} for _, text in sections[1:]))
    sql = """
        INSERT INTO documents
        VALUES (:id, :folded_name, :passages, :characters, :post_id, :thread, :poster, :posted_at)
    """
    details = {name: value for name, value in asdict(document).items() if name != "first"}
    await session.rows(sql, id=first.id, folded_name=folded(first.title), **details)
    # Writes run one at a time, so every later id is this document's.
    sql = "SELECT id FROM memories WHERE id >= :id ORDER BY id"
    ids = column(await session.rows(sql, id=first.id))
    await session.each(
        "INSERT INTO passages VALUES (:id, :document, :label)",
        (
            {"id": passage_id, "document": first.id, "label": label}
            for passage_id, (label, _) in zip(ids, sections, strict=True)
        ),
    )
    return replace(document, first=first)


async def visible(session: Session, audience: Audience, name: str = "") -> list[Document]:
    """Return the documents that an audience may use, newest first, or only those with a name."""
    clause = f"{'d.folded_name = :name AND ' if name else ''}{MEMORY_IN_AUDIENCE}"
    return await _where(session, clause, **filter_values(audience), name=folded(name))


async def count_in(session: Session, space_id: int, person_id: int | None) -> int:
    """Count a space's documents, or only one person's."""
    whose = "" if person_id is None else "AND r.person_id = :person"
    sql = f"SELECT COUNT(*) FROM {_TABLES} AND c.space_id = :space {whose}"
    return int((await session.rows(sql, space=space_id, person=person_id))[0][0])


async def belonging_to(
    session: Session, person_id: int | None, identities: Collection[str]
) -> list[Document]:
    """Return what a person kept, and what was kept from their messages. Show these only to them."""
    clause = "(r.person_id = :person OR d.poster IN :identities)"
    return await _where(session, clause, person=person_id, identities=identities)


async def carried_by(session: Session, channel_id: int, posts: Collection[str]) -> list[Document]:
    """Return the documents that came with these posts, for any audience."""
    clause = "d.post_id IN :posts AND r.channel_id = :channel"
    return await _where(session, clause, channel=channel_id, posts=set(filter(None, posts)))


async def in_thread(session: Session, channel_id: int, thread: str) -> list[Document]:
    clause = "d.thread = :thread AND r.channel_id = :channel"
    return await _where(session, clause, channel=channel_id, thread=thread)


async def containing(session: Session, refs: Iterable[Ref]) -> list[Document]:
    """Return the documents that have any of these as passages, for any audience."""
    ids = _passage_ids(refs)
    clause = "d.id IN (SELECT document_id FROM passages WHERE memory_id IN :ids)"
    return await _where(session, clause, ids=ids) if ids else []


async def passages_of(
    session: Session, documents: Collection[Document], *, only_used: bool = False
) -> list[Memory]:
    """Return documents' passages in order, or only those that were in a reply's prompt."""
    used = "AND EXISTS (SELECT 1 FROM uses WHERE kind = 'passage' AND item_id = p.memory_id)"
    sql = f"""
        SELECT r.* FROM passages p JOIN memories r ON r.id = p.memory_id
        WHERE p.document_id IN :ids {used if only_used else ""} ORDER BY r.id
    """
    rows = await session.rows(sql, ids=[document.ref.id for document in documents])
    return [memories.memory_from(row) for row in rows]


async def labels_of(session: Session, refs: Iterable[Ref]) -> dict[int, str]:
    """Return the page or heading of each of these that is a passage, by its id."""
    ids, sql = _passage_ids(refs), "SELECT memory_id, label FROM passages WHERE memory_id IN :ids"
    return {row[0]: row[1] for row in await session.rows(sql, ids=ids)} if ids else {}


def _passage_ids(refs: Iterable[Ref]) -> set[int]:
    return {ref.id for ref in refs if ref.kind is Kind.PASSAGE}


async def _where(session: Session, clause: str, **values: object) -> list[Document]:
    sql = f"""
        SELECT r.*, d.passages, d.characters, d.post_id, d.thread, d.poster, d.posted_at
        FROM {_TABLES} AND {clause} ORDER BY d.id DESC
    """
    return [_document(row) for row in await session.rows(sql, **values)]


def _document(row: Row) -> Document:
    details = (row[name] for name in ("passages", "characters", "post_id", "thread", "poster"))
    document = Document(memories.memory_from(row), *details)
    return replace(document, posted_at=row["posted_at"] and from_timestamp(row["posted_at"]))
