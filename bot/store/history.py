"""Queries that import past messages in bulk."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from bot.audience import Reach
from bot.events import Post
from bot.records import Conversation, Ending, Message
from bot.store import conversations
from bot.store.database import Session


async def last_conversation(session: Session, channel_id: int) -> Conversation | None:
    sql = "SELECT MAX(id) FROM conversations WHERE channel_id = :channel AND thread = ''"
    (row,) = await session.rows(sql, channel=channel_id)
    return await conversations.get(session, row[0]) if row[0] else None


async def start_ended(
    session: Session, channel_id: int, reach: Reach, started_at: datetime, *, archivable: bool
) -> int:
    """Insert an ended conversation and return its id. An open one is not affected."""
    (row,) = await session.rows(
        """
        INSERT INTO conversations (channel_id, thread, reach, story, started_at, idle_at, ending,
                                   archiving)
        VALUES (:channel, '', :reach, FALSE, :started_at, :started_at, :ending, :archiving)
        RETURNING id
        """,
        channel=channel_id,
        reach=reach,
        started_at=started_at,
        ending=Ending.IDLE,
        archiving="due" if archivable else "never",
    )
    return int(row[0])


async def append(
    session: Session,
    conversation_id: int,
    posts: Sequence[Post],
    person_ids: Mapping[str, int],
    idle_at: datetime,
) -> None:
    """Store posts at a conversation's end, in order. An author without an id is the bot."""
    writers = [person_ids.get(post.author.key) for post in posts]
    (row,) = await session.rows(
        """
        UPDATE conversations SET size = size + :count, turns = turns + :replies,
            idle_at = CASE WHEN idle_at < :idle_at THEN :idle_at ELSE idle_at END
        WHERE id = :id RETURNING size, channel_id, reach
        """,
        id=conversation_id,
        count=len(posts),
        replies=writers.count(None),
        idle_at=idle_at,
    )
    where = {"conversation": conversation_id, "channel": row["channel_id"], "reach": row["reach"]}
    first = row["size"] - len(posts) + 1
    sql = "INSERT INTO speakers VALUES (:person, :conversation) ON CONFLICT DO NOTHING"
    await session.each(sql, ({**where, "person": person} for person in set(writers) - {None}))
    await session.each(
        """
        INSERT INTO messages (conversation_id, channel_id, reach, post_id, person_id, author, text,
                              sent_at, link, replies_to, position)
        VALUES (:conversation, :channel, :reach, :post, :person, :author, :text,
                :sent_at, '', '', :position)
        """,
        (
            {**where, **_columns(post), "person": writers[index], "position": first + index}
            for index, post in enumerate(posts)
        ),
    )
    if None in writers:
        await _link_answers(session, conversation_id)


async def asker_of(session: Session, reply: Message) -> int | None:
    """Return the person who wrote the last message that a reply answered."""
    sql = """
        SELECT person_id FROM messages WHERE conversation_id = :conversation
        AND answered_by = :reply ORDER BY id DESC LIMIT 1
    """
    rows = await session.rows(sql, conversation=reply.conversation_id, reply=reply.id)
    return rows[0][0] if rows else None


async def _link_answers(session: Session, conversation_id: int) -> None:
    """Link each reply to the messages since the last reply, so that it is deleted with them."""
    sql = """
        UPDATE messages SET answered_by = (
            SELECT r.id FROM messages r
            WHERE r.conversation_id = :conversation AND r.person_id IS NULL AND r.id > messages.id
            ORDER BY r.id LIMIT 1
        )
        WHERE conversation_id = :conversation AND person_id IS NOT NULL AND answered_by IS NULL
        AND position IS NOT NULL
    """
    await session.rows(sql, conversation=conversation_id)


def _columns(post: Post) -> dict[str, object]:
    return {"post": post.id, "author": post.author.name, "text": post.text, "sent_at": post.sent_at}
