"""Queries that store past messages in bulk, with a fixed number of statements for each batch."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import NamedTuple

from bot.audience import Reach
from bot.events import Post
from bot.records import Conversation, Message
from bot.store import conversations
from bot.store.database import Session, column


@dataclass(frozen=True, slots=True)
class Filing:
    """What all the conversations of one batch have in common."""

    channel_id: int
    reach: Reach
    archivable: bool
    draws_facts: bool = True
    story: bool = False


class Addition(NamedTuple):
    """Posts for the end of one conversation, and when it then goes idle."""

    conversation_id: int
    posts: Sequence[Post]
    idle_at: datetime


async def last_conversation(
    session: Session, channel_id: int, thread: str = "", started_by: datetime | None = None
) -> Conversation | None:
    """Return a thread's latest conversation, or the latest that had started by a given time."""
    sql = f"""
        SELECT id FROM conversations WHERE channel_id = :channel AND thread = :thread
        {"AND started_at <= :time" if started_by else ""}
        ORDER BY started_at DESC, id DESC LIMIT 1
    """
    rows = await session.rows(sql, channel=channel_id, thread=thread, time=started_by)
    return await conversations.get(session, rows[0][0]) if rows else None


async def threads_among(session: Session, channel_id: int, threads: Collection[str]) -> set[str]:
    """Return the threads that have a stored conversation."""
    sql = "SELECT thread FROM conversations WHERE channel_id = :channel AND thread IN :threads"
    return set(column(await session.rows(sql, channel=channel_id, threads=threads)))


async def start_ended(
    session: Session, channel_id: int, reach: Reach, started_at: datetime, *, archivable: bool
) -> int:
    """Insert an ended conversation and return its id. An open one is not affected."""
    filing = Filing(channel_id, reach, archivable)
    return (await start_all_ended(session, filing, [("", started_at)]))[0]


async def start_all_ended(
    session: Session, filing: Filing, starts: Sequence[tuple[str, datetime]]
) -> list[int]:
    """Insert an ended conversation for each thread and start time, and return their ids."""
    shared = {**asdict(filing), "archiving": "due" if filing.archivable else "never"}
    await session.each(
        """
        INSERT INTO conversations (channel_id, thread, reach, story, started_at, idle_at, ending,
                                   archiving, draws_facts, from_history)
        VALUES (:channel_id, :thread, :reach, :story, :start, :start, 'idle',
                :archiving, :draws_facts, TRUE)
        """,
        ({**shared, "thread": thread, "start": start} for thread, start in starts),
    )
    # This transaction runs alone, so the newest rows are these.
    sql = "SELECT id FROM conversations ORDER BY id DESC LIMIT :count"
    return column(await session.rows(sql, count=len(starts)))[::-1]


async def append(
    session: Session,
    conversation_id: int,
    posts: Sequence[Post],
    person_ids: Mapping[str, int],
    idle_at: datetime,
) -> None:
    """Store posts at one conversation's end, in order."""
    await append_all(session, [Addition(conversation_id, posts, idle_at)], person_ids)


async def append_all(
    session: Session,
    additions: Sequence[Addition],
    person_ids: Mapping[str, int],
    *,
    imported: bool = False,
) -> None:
    """Store posts at the ends of different conversations. An author without an id is the bot."""
    sql = "SELECT id, size, channel_id, reach FROM conversations WHERE id IN :ids"
    rows = await session.rows(sql, ids=[addition.conversation_id for addition in additions])
    before = {row["id"]: row for row in rows}
    grown, speakers, messages = [], [], []
    for conversation_id, posts, idle_at in additions:
        row = before[conversation_id]
        writers = [person_ids.get(post.author.key) for post in posts]
        size, replies = row["size"] + len(posts), writers.count(None)
        grown.append({"id": conversation_id, "size": size, "replies": replies, "idle_at": idle_at})
        speakers += [
            {"person": person_id, "conversation": conversation_id, "imported": imported}
            for person_id in set(writers) - {None}
        ]
        where = {"id": conversation_id, "channel": row["channel_id"], "reach": row["reach"]}
        messages += [
            {**where, **_columns(post), "person": writers[index], "at": row["size"] + index + 1}
            for index, post in enumerate(posts)
        ]
    await session.each(_GROW, grown)
    await session.each(_ADD_SPEAKER, speakers)
    await session.each(_ADD_MESSAGE, messages)
    await session.each(_LINK_ANSWERS, (change for change in grown if change["replies"]))


async def allow_summaries(
    session: Session, channel_id: int, since: datetime, *, draws_facts: bool = False
) -> list[int]:
    """Mark a channel's unsummarised history for archiving, and return its ids."""
    sql = """
        UPDATE conversations SET archiving = 'due', draws_facts = :facts
        WHERE channel_id = :channel AND from_history AND archiving = 'never'
        AND started_at >= :since RETURNING id
    """
    return [
        row[0]
        for row in await session.rows(sql, channel=channel_id, since=since, facts=draws_facts)
    ]


async def asker_of(session: Session, reply: Message) -> int | None:
    """Return the person who wrote the last message that a reply answered."""
    sql = """
        SELECT person_id FROM messages WHERE conversation_id = :conversation
        AND (answered_by = :reply OR id IN (
            SELECT message_id FROM earlier_replies WHERE reply_id = :reply
        )) ORDER BY id DESC LIMIT 1
    """
    rows = await session.rows(sql, conversation=reply.conversation_id, reply=reply.id)
    return rows[0][0] if rows else None


def _columns(post: Post) -> dict[str, object]:
    return {
        "post": post.id,
        "author": post.author.name,
        "text": post.text,
        "sent_at": post.sent_at,
        "link": post.link,
        "replies_to": post.replies_to,
    }


_GROW = """
    UPDATE conversations SET size = :size, turns = turns + :replies,
        idle_at = CASE WHEN idle_at < :idle_at THEN :idle_at ELSE idle_at END
    WHERE id = :id
"""
_ADD_SPEAKER = """
    INSERT INTO speakers (person_id, conversation_id, imported)
    VALUES (:person, :conversation, :imported) ON CONFLICT DO NOTHING
"""
_ADD_MESSAGE = """
    INSERT INTO messages (conversation_id, channel_id, reach, post_id, person_id, author, text,
                          sent_at, link, replies_to, position)
    VALUES (:id, :channel, :reach, :post, :person, :author, :text,
            :sent_at, :link, :replies_to, :at)
"""
# A reply is deleted with what it answers: its reply target, or else all since the last reply.
_LINK_ANSWERS = """
    UPDATE messages SET answered_by = (
        SELECT r.id FROM messages r
        WHERE r.conversation_id = :id AND r.person_id IS NULL AND r.id > messages.id
        AND r.replies_to IN ('', messages.post_id) ORDER BY r.id LIMIT 1
    )
    WHERE conversation_id = :id AND person_id IS NOT NULL AND answered_by IS NULL
    AND position IS NOT NULL
"""
