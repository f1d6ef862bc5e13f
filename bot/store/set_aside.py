"""Items that stay stored and shown, but that no prompt, search or summary may use."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from bot.records import Kind, Memory, Message, Ref
from bot.store import removal
from bot.store.database import Session
from bot.store.memories import memory_from
from bot.store.messages import message_from


class Hold(NamedTuple):
    """Why an item is set aside. It is released with its root, by this person."""

    root_id: int
    person_id: int
    group_id: int
    words: str
    """A fingerprint of the forgotten words."""


async def add(session: Session, held: Iterable[tuple[Message | Memory, Hold]]) -> None:
    held = list(held)
    sql = """
        INSERT INTO set_aside VALUES
        (:message, :memory, :root_id, :person_id, :group_id, :words, (SELECT MAX(id) FROM messages))
    """
    await session.each(sql, ({**_columns(item), **hold._asdict()} for item, hold in held))
    await removal.log_changes(session, {item.ref: item for item, _ in held}.values())


async def holds_on(session: Session, refs: Collection[Ref]) -> Mapping[Ref, set[Hold]]:
    sql = """
        SELECT a.*, 'message' AS kind, message_id AS id FROM set_aside a
        WHERE message_id IN :messages
        UNION ALL SELECT a.*, m.kind, m.id FROM set_aside a JOIN memories m ON m.id = a.memory_id
        WHERE memory_id IN :memories
    """
    holds = defaultdict(set)
    for row in await session.rows(sql, **removal.ids_by_table(refs)):
        holds[Ref(Kind(row["kind"]), row["id"])].add(Hold(*(row[name] for name in Hold._fields)))
    return dict(holds)


async def last_readers(session: Session, message_ids: Collection[int]) -> dict[int, int]:
    """Map each set-aside message to the highest id of a reply that may have read it."""
    sql = "SELECT message_id, MIN(after_id) FROM set_aside WHERE message_id IN :ids GROUP BY 1"
    return {row[0]: row[1] for row in await session.rows(sql, ids=message_ids)}


async def roots_of(session: Session, person_id: int) -> list[tuple[Message, int]]:
    """Return the messages that a person can release, oldest first, each with its group."""
    sql = """
        SELECT m.*, a.group_id FROM set_aside a JOIN messages m ON m.id = a.root_id
        WHERE a.person_id = :person AND a.message_id = a.root_id ORDER BY m.id
    """
    return [
        (message_from(row), row["group_id"]) for row in await session.rows(sql, person=person_id)
    ]


async def roots_after(session: Session, space_id: int, after: int, limit: int) -> list[Message]:
    """Return a page of the messages that can be released in a space."""
    sql = """
        SELECT m.* FROM messages m JOIN channels c ON c.id = m.channel_id
        WHERE m.id IN (SELECT root_id FROM set_aside WHERE message_id = root_id)
        AND m.id > :after AND c.space_id = :space ORDER BY m.id LIMIT :limit
    """
    rows = await session.rows(sql, space=space_id, after=after, limit=limit)
    return [message_from(row) for row in rows]


async def held_by(session: Session, root_ids: Collection[int]) -> list[Message | Memory]:
    sql = "SELECT * FROM {} WHERE id IN (SELECT {} FROM set_aside WHERE root_id IN :roots)"
    messages = await session.rows(sql.format("messages", "message_id"), roots=root_ids)
    memories = await session.rows(sql.format("memories", "memory_id"), roots=root_ids)
    return [*map(message_from, messages), *map(memory_from, memories)]


async def release(session: Session, root_ids: Collection[int]) -> list[Message | Memory]:
    """Release these roots, and return all that they held."""
    if not (items := await held_by(session, root_ids) if root_ids else []):
        return []
    await session.rows("DELETE FROM set_aside WHERE root_id IN :roots", roots=root_ids)
    await removal.log_changes(session, items)
    return items


def _columns(item: Message | Memory) -> dict[str, int | None]:
    is_message = isinstance(item, Message)
    return {"message": item.id if is_message else None, "memory": None if is_message else item.id}
