"""Tells what was stored or changed after a point in time, for work that is planned with no lock."""

from typing import NamedTuple

from bot.records import Kind, Message, Ref
from bot.store.database import Session
from bot.store.messages import message_from


class Watermark(NamedTuple):
    """The last id of each table. Outside a write, `wait_for_writes` must follow reading it."""

    message: int
    memory: int
    removal: int
    restatements: tuple[int, float | None]
    """The number and last time of the sources that can come and go while their item stays."""


async def current(session: Session) -> Watermark:
    sql = """
        SELECT (SELECT MAX(id) FROM messages), (SELECT MAX(id) FROM memories),
            (SELECT MAX(id) FROM removals), COUNT(*), MAX(read_at)
        FROM sources WHERE restates
    """
    (row,) = await session.rows(sql)
    return Watermark(row[0] or 0, row[1] or 0, row[2] or 0, (row[3], row[4]))


async def restatements_changed(session: Session, mark: Watermark) -> bool:
    """Return whether any has come or gone, apart from those of newer replies."""
    sql = """
        SELECT COUNT(*), MAX(read_at) FROM sources
        WHERE restates AND COALESCE(reply_id, 0) <= :message
    """
    (row,) = await session.rows(sql, message=mark.message)
    return (row[0], row[1]) != mark.restatements


async def changed_after(session: Session, mark: Watermark) -> set[Ref]:
    sql = "SELECT kind, item_id FROM removals WHERE id > :after"
    return {Ref(Kind(row[0]), row[1]) for row in await session.rows(sql, after=mark.removal)}


async def built_on_after(session: Session, mark: Watermark) -> set[Ref]:
    """Return the messages that a newer item answers, summarises or cites, and passages it used."""
    cited = (
        "FROM sources s JOIN messages m ON m.channel_id = s.channel_id AND m.post_id = s.post_id"
    )
    sql = f"""
        SELECT m.id FROM messages r
        JOIN messages m ON m.conversation_id = r.conversation_id AND m.answered_by = r.id
        WHERE r.id > :message
        UNION ALL SELECT message_id FROM earlier_replies WHERE reply_id > :message
        UNION ALL SELECT m.id FROM memories r JOIN messages m USING (conversation_id)
        WHERE r.id > :memory
        UNION ALL SELECT m.id {cited} WHERE s.memory_id > :memory
        UNION ALL SELECT m.id {cited} WHERE s.reply_id > :message
    """
    rows = await session.rows(sql, message=mark.message, memory=mark.memory)
    # A plan reads a passage's words only if a reply had used it.
    sql = "SELECT item_id, kind FROM uses WHERE reply_id > :message"
    used = [row for row in await session.rows(sql, message=mark.message) if row[1] == Kind.PASSAGE]
    return {Ref(Kind.MESSAGE, row[0]) for row in rows} | {Ref(Kind.PASSAGE, row[0]) for row in used}


async def messages_after(session: Session, mark: Watermark) -> list[Message]:
    rows = await session.rows("SELECT * FROM messages WHERE id > :after", after=mark.message)
    return [message_from(row) for row in rows]
