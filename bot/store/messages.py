"""Queries for messages and their order in a conversation's history.

A message gets its position when its turn starts, not when it arrives. One that arrives while the
bot is replying therefore follows that reply, and the history is append-only.
"""

from collections.abc import Collection, Sequence
from datetime import datetime

from bot.audience import Audience, Reach
from bot.events import Post
from bot.records import Conversation, Message
from bot.store import conversations
from bot.store.audience_filter import (
    IN_AUDIENCE,
    MESSAGE_IN_AUDIENCE,
    MESSAGE_NOT_SET_ASIDE,
    filter_values,
)
from bot.store.database import Row, Session, from_timestamp

_WITH_CHANNEL = "SELECT r.* FROM messages r JOIN channels c ON c.id = r.channel_id"
_VISIBLE = f"{_WITH_CHANNEL} WHERE {MESSAGE_IN_AUDIENCE}"


async def add(
    session: Session,
    conversation: Conversation,
    post: Post,
    person_id: int | None,
    *,
    waiting: bool = False,
) -> Message:
    """Append a post to the history. If `waiting`, it has no position until its turn."""
    if person_id is not None:
        sql = """
            INSERT INTO speakers (person_id, conversation_id) VALUES (:person, :conversation)
            ON CONFLICT DO NOTHING
        """
        await session.rows(sql, person=person_id, conversation=conversation.id)
    position = None if waiting else (await conversations.lengthen(session, conversation.id)).size
    return await _insert(session, conversation, post, person_id, position)


async def add_reply(
    session: Session,
    conversation_id: int,
    post: Post,
    parts: Sequence[str],
    asked: Collection[int],
    cost: float,
    idle_at: datetime,
) -> Message:
    """Store a reply with its extra posts, the messages that it answers, and its cost."""
    conversation = await conversations.complete_turn(session, conversation_id, idle_at)
    reply = await _insert(session, conversation, post, None, conversation.size, cost)
    sql = "UPDATE messages SET answered_by = :reply WHERE id IN :asked"
    await session.rows(sql, reply=reply.id, asked=asked)
    await session.each(
        "INSERT INTO reply_parts VALUES (:channel, :post, :reply) ON CONFLICT DO NOTHING",
        ({"channel": reply.channel_id, "post": part, "reply": reply.id} for part in parts),
    )
    return reply


async def take_turn(
    session: Session, conversation_id: int, person_id: int
) -> tuple[Conversation, list[Message]] | None:
    """Move a person's waiting messages into the history, and return them, if there are any."""
    sql = """
        UPDATE messages SET position = (SELECT size + 1 FROM conversations WHERE id = :conversation)
        WHERE conversation_id = :conversation AND position IS NULL AND person_id = :person
        RETURNING *
    """
    rows = await session.rows(sql, conversation=conversation_id, person=person_id)
    if not rows:
        return None
    conversation = await conversations.lengthen(session, conversation_id, len(rows))
    return conversation, sorted(map(message_from, rows), key=lambda message: message.id)


async def put_back(session: Session, ids: Collection[int]) -> None:
    """Mark messages as waiting again, so that a later turn answers them."""
    await session.rows("UPDATE messages SET position = NULL WHERE id IN :ids", ids=ids)


async def put_back_unanswered(session: Session, channel_id: int, post_id: str) -> bool:
    sql = """
        UPDATE messages SET position = NULL
        WHERE channel_id = :channel AND post_id = :post AND answered_by IS NULL RETURNING id
    """
    return bool(await session.rows(sql, channel=channel_id, post=post_id))


async def waiting_from(session: Session, conversation_id: int, person_id: int) -> bool:
    sql = """
        SELECT 1 FROM messages
        WHERE conversation_id = :conversation AND position IS NULL AND person_id = :person LIMIT 1
    """
    return bool(await session.rows(sql, conversation=conversation_id, person=person_id))


async def position_of(session: Session, message_id: int) -> int | None:
    (row,) = await session.rows("SELECT position FROM messages WHERE id = :id", id=message_id)
    return None if row[0] is None else int(row[0])


async def move(session: Session, message_id: int, position: int | None) -> None:
    sql = "UPDATE messages SET position = :position WHERE id = :id"
    await session.rows(sql, id=message_id, position=position)


async def history(session: Session, audience: Audience, conversation_id: int) -> list[Message]:
    sql = f"""
        {_VISIBLE} AND r.conversation_id = :conversation AND r.position IS NOT NULL
        ORDER BY r.position, r.id
    """
    rows = await session.rows(sql, **filter_values(audience), conversation=conversation_id)
    return [message_from(row) for row in rows]


async def whole(
    session: Session, conversation_id: int, *, with_set_aside: bool = False
) -> list[Message]:
    """Return all messages for archiving, including any that never got a turn."""
    sql = f"""
        SELECT * FROM messages r WHERE conversation_id = :conversation
        AND {"TRUE" if with_set_aside else MESSAGE_NOT_SET_ASIDE} ORDER BY position NULLS LAST, id
    """
    rows = await session.rows(sql, conversation=conversation_id)
    return [message_from(row) for row in rows]


async def get(session: Session, audience: Audience, ids: Collection[int]) -> list[Message]:
    sql = f"{_VISIBLE} AND r.id IN :ids ORDER BY r.id"
    rows = await session.rows(sql, **filter_values(audience), ids=set(ids))
    return [message_from(row) for row in rows]


async def shown(session: Session, audience: Audience, ids: Collection[int]) -> list[Message]:
    """Like `get`, but with those that are set aside. For people to read, never for a prompt."""
    sql = f"{_WITH_CHANNEL} WHERE {IN_AUDIENCE} AND r.id IN :ids ORDER BY r.id"
    rows = await session.rows(sql, **filter_values(audience), ids=set(ids))
    return [message_from(row) for row in rows]


async def latest(session: Session, audience: Audience, thread: str, limit: int) -> list[Message]:
    """Return the last messages in one thread of the audience's own channel, oldest first."""
    sql = f"""
        {_VISIBLE} AND r.conversation_id IN (
            SELECT id FROM conversations WHERE channel_id = :here AND thread = :thread
            ORDER BY started_at DESC, id DESC LIMIT :limit
        )
        ORDER BY (SELECT started_at FROM conversations WHERE id = r.conversation_id) DESC,
            r.conversation_id DESC, r.position DESC NULLS FIRST, r.id DESC LIMIT :limit
    """
    rows = await session.rows(sql, **filter_values(audience), thread=thread, limit=limit)
    return [message_from(row) for row in reversed(rows)]


async def last_reply(session: Session, audience: Audience, thread: str | None) -> Message | None:
    """Return the bot's last reply in a thread of the audience's channel, or in any if None."""
    sql = f"""
        {_VISIBLE} AND r.person_id IS NULL AND r.conversation_id IN (
            SELECT id FROM conversations
            WHERE channel_id = :here AND thread = COALESCE(:thread, thread) AND turns > 0
            ORDER BY idle_at DESC LIMIT 20
        )
        ORDER BY r.sent_at DESC, r.id DESC LIMIT 1
    """
    rows = await session.rows(sql, **filter_values(audience), thread=thread)
    return message_from(rows[0]) if rows else None


async def posted_as(session: Session, channel_id: int, posts: set[str]) -> dict[str, Message]:
    sql = """
        SELECT post_id AS asked, m.* FROM messages m
        WHERE channel_id = :channel AND post_id IN :posts
        UNION ALL
        SELECT p.post_id, m.* FROM reply_parts p JOIN messages m ON m.id = p.message_id
        WHERE p.channel_id = :channel AND p.post_id IN :posts
    """
    rows = await session.rows(sql, channel=channel_id, posts=posts)
    return {row["asked"]: message_from(row) for row in rows}


async def written_by(session: Session, person_id: int) -> list[Message]:
    """Return all that a person wrote, for their export or erasure. Their reminders count too."""
    sql = """
        SELECT * FROM messages WHERE person_id = :person
        UNION ALL
        SELECT m.* FROM scheduled_messages s JOIN messages m ON m.id = s.message_id
        WHERE s.person_id = :person
        ORDER BY id
    """
    rows = await session.rows(sql, person=person_id)
    return [message_from(row) for row in rows]


async def page_written_by(
    session: Session, person_id: int, after: int, limit: int
) -> list[Message]:
    """Return the next messages that a person wrote, for any audience."""
    sql = (
        "SELECT * FROM messages WHERE person_id = :person AND id > :after ORDER BY id LIMIT :limit"
    )
    rows = await session.rows(sql, person=person_id, after=after, limit=limit)
    return [message_from(row) for row in rows]


async def answers_to(session: Session, person_id: int) -> list[Message]:
    sql = """
        SELECT * FROM messages WHERE id IN (
            SELECT answered_by FROM messages WHERE person_id = :person
            UNION ALL SELECT e.reply_id FROM messages m
            JOIN earlier_replies e ON e.message_id = m.id WHERE m.person_id = :person
        ) ORDER BY id
    """
    rows = await session.rows(sql, person=person_id)
    return [message_from(row) for row in rows]


async def _insert(
    session: Session,
    conversation: Conversation,
    post: Post,
    person_id: int | None,
    position: int | None,
    cost: float = 0,
) -> Message:
    (row,) = await session.rows(
        """
        INSERT INTO messages (conversation_id, channel_id, reach, post_id, person_id, author, text,
                              sent_at, link, replies_to, position, cost)
        VALUES (:conversation, :channel, :reach, :post, :person, :author, :text,
                :sent_at, :link, :replies_to, :position, :cost)
        RETURNING *
        """,
        conversation=conversation.id,
        channel=conversation.channel_id,
        reach=conversation.reach,
        post=post.id,
        person=person_id,
        author=post.author.name,
        text=post.text,
        sent_at=post.sent_at,
        link=post.link,
        replies_to=post.replies_to,
        position=position,
        cost=cost,
    )
    return message_from(row)


def message_from(row: Row) -> Message:
    return Message(
        id=row["id"],
        conversation_id=row["conversation_id"],
        channel_id=row["channel_id"],
        reach=Reach(row["reach"]),
        post_id=row["post_id"],
        person_id=row["person_id"],
        author=row["author"],
        text=row["text"],
        sent_at=from_timestamp(row["sent_at"]),
        link=row["link"],
        replies_to=row["replies_to"],
        cost=row["cost"],
    )
