"""Queries for conversations, and for who the bot is talking with in each thread."""

import json
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from operator import itemgetter

from bot.audience import Audience, Reach
from bot.records import Conversation, Ending, Kind, Memory
from bot.store import jobs
from bot.store.audience_filter import IN_AUDIENCE, filter_values
from bot.store.database import Row, Session, column, from_timestamp


async def get(session: Session, conversation_id: int) -> Conversation | None:
    rows = await session.rows("SELECT * FROM conversations WHERE id = :id", id=conversation_id)
    return _conversation(rows[0]) if rows else None


async def open_in(session: Session, channel_id: int, thread: str) -> Conversation | None:
    sql = """
        SELECT * FROM conversations
        WHERE channel_id = :channel AND thread = :thread AND ending IS NULL
    """
    rows = await session.rows(sql, channel=channel_id, thread=thread)
    return _conversation(rows[0]) if rows else None


async def open_ids(session: Session, channel_id: int) -> list[int]:
    """Return the open conversations of a channel and of its threads."""
    sql = "SELECT id FROM conversations WHERE channel_id = :channel AND ending IS NULL"
    return column(await session.rows(sql, channel=channel_id))


async def idle_ids(session: Session, now: datetime) -> list[int]:
    sql = "SELECT id FROM conversations WHERE ending IS NULL AND idle_at <= :now LIMIT 500"
    return column(await session.rows(sql, now=now))


async def start(
    session: Session,
    channel_id: int,
    thread: str,
    reach: Reach,
    started_at: datetime,
    idle_at: datetime,
    *,
    story: bool = False,
    archivable: bool = True,
) -> Conversation:
    (row,) = await session.rows(
        """
        INSERT INTO conversations (channel_id, thread, reach, story, started_at, idle_at, archiving)
        VALUES (:channel, :thread, :reach, :story, :started_at, :idle_at, :archiving) RETURNING *
        """,
        channel=channel_id,
        thread=thread,
        reach=reach,
        story=story,
        started_at=started_at,
        idle_at=idle_at,
        archiving="due" if archivable else "never",
    )
    return _conversation(row)


async def keep_open(session: Session, conversation_id: int, idle_at: datetime) -> None:
    sql = "UPDATE conversations SET idle_at = :idle_at WHERE id = :id AND ending IS NULL"
    await session.rows(sql, id=conversation_id, idle_at=idle_at)


async def lengthen(session: Session, conversation_id: int, count: int = 1) -> Conversation:
    """Reserve positions at the end of the history."""
    sql = "UPDATE conversations SET size = size + :count WHERE id = :id RETURNING *"
    (row,) = await session.rows(sql, id=conversation_id, count=count)
    return _conversation(row)


async def complete_turn(session: Session, conversation_id: int, idle_at: datetime) -> Conversation:
    """Reserve a position for a reply, count the turn, and extend the idle time if still open."""
    sql = """
        UPDATE conversations SET size = size + 1, turns = turns + 1,
            idle_at = CASE WHEN ending IS NULL THEN :idle_at ELSE idle_at END
        WHERE id = :id RETURNING *
    """
    (row,) = await session.rows(sql, id=conversation_id, idle_at=idle_at)
    return _conversation(row)


async def end(session: Session, ids: Collection[int], ending: Ending, now: datetime) -> None:
    """End conversations, deactivate their chips and queue their archiving."""
    sql = """
        DELETE FROM active_chips WHERE waits_until IS NULL AND (channel_id, thread) IN (
            SELECT channel_id, thread FROM conversations WHERE id IN :ids AND ending IS NULL
        )
    """
    await session.rows(sql, ids=ids)
    sql = """
        UPDATE conversations SET ending = :ending WHERE id IN :ids AND ending IS NULL RETURNING id
    """
    ended = await session.rows(sql, ids=ids, ending=ending)
    await archive_anew(session, column(ended), now)


async def archive_anew(session: Session, ids: Collection[int], now: datetime) -> None:
    """Queue archiving for the ended conversations. A run in progress is invalidated."""
    sql = """
        UPDATE conversations SET archiving = 'due'
        WHERE id IN :ids AND ending IS NOT NULL AND archiving <> 'never'
        RETURNING id, from_history, started_at
    """
    rows = await session.rows(sql, ids=ids)
    live = [row["id"] for row in rows if not row["from_history"]]
    # Oldest first, so that the model is shown a decision before the one that changes it.
    past = [row["id"] for row in sorted(rows, key=itemgetter("started_at")) if row["from_history"]]
    await jobs.enqueue(session, jobs.ARCHIVE, live, now)
    await jobs.enqueue(session, jobs.ARCHIVE, past, now, jobs.LOW_PRIORITY)


async def mark_archived(session: Session, conversation_id: int, mined_to: int) -> None:
    sql = """
        UPDATE conversations SET archiving = 'done', mined_to = :mined_to, examples = NULL
        WHERE id = :id
    """
    await session.rows(sql, id=conversation_id, mined_to=mined_to)


async def dismiss_summaries(session: Session, items: Iterable[object]) -> None:
    """Keep the summaries among these from being written again."""
    summaries = (item for item in items if isinstance(item, Memory) and item.kind is Kind.SUMMARY)
    if ids := {summary.conversation_id for summary in summaries if summary.conversation_id}:
        sql = "UPDATE conversations SET summary_dismissed = TRUE WHERE id IN :ids"
        await session.rows(sql, ids=ids)


async def is_summary_dismissed(session: Session, conversation_id: int) -> bool:
    sql = "SELECT 1 FROM conversations WHERE id = :id AND summary_dismissed"
    return bool(await session.rows(sql, id=conversation_id))


async def seed(session: Session, conversation_id: int, examples: Sequence[str]) -> None:
    sql = "UPDATE conversations SET examples = :examples WHERE id = :id"
    await session.rows(sql, id=conversation_id, examples=json.dumps(examples, ensure_ascii=False))


async def unarchived(session: Session, audience: Audience) -> list[int]:
    """Return the speaker's latest conversations that ended but were never summarised."""
    sql = f"""
        SELECT r.id FROM (
            SELECT conversation_id FROM speakers WHERE person_id = :speaker AND NOT imported
            ORDER BY conversation_id DESC LIMIT 20
        ) latest
        JOIN conversations r ON r.id = latest.conversation_id JOIN channels c ON c.id = r.channel_id
        WHERE r.ending IS NOT NULL AND r.archiving = 'due' AND r.mined_to = 0 AND {IN_AUDIENCE}
        ORDER BY r.id DESC LIMIT 2
    """
    return column(await session.rows(sql, **filter_values(audience)))


async def before(session: Session, conversation: Conversation) -> Conversation | None:
    """Return the previous conversation in the same thread."""
    sql = """
        SELECT * FROM conversations WHERE channel_id = :channel AND thread = :thread
        AND (started_at, id) < (SELECT started_at, id FROM conversations WHERE id = :id)
        ORDER BY started_at DESC, id DESC LIMIT 1
    """
    rows = await session.rows(
        sql, channel=conversation.channel_id, thread=conversation.thread, id=conversation.id
    )
    return _conversation(rows[0]) if rows else None


async def drop_emptied(session: Session, ids: Collection[int]) -> None:
    """Delete speakers and ended conversations that have no messages left."""
    sql = """
        DELETE FROM speakers WHERE conversation_id IN :ids AND person_id NOT IN (
            SELECT COALESCE(m.person_id, 0) FROM messages m
            WHERE m.conversation_id = speakers.conversation_id
        )
    """
    await session.rows(sql, ids=ids)
    sql = """
        DELETE FROM conversations WHERE id IN :ids AND ending IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM messages m WHERE m.conversation_id = conversations.id)
    """
    await session.rows(sql, ids=ids)


async def threads_in(session: Session, space_id: int) -> list[tuple[str, str]]:
    sql = """
        SELECT DISTINCT c.key, v.thread FROM conversations v JOIN channels c ON c.id = v.channel_id
        WHERE c.space_id = :space AND v.thread <> '' AND v.thread <> c.key
    """
    rows = await session.rows(sql, space=space_id)
    return [(row[0], row[1]) for row in rows]


async def partner_in(session: Session, channel_id: int, thread: str) -> str | None:
    """Return the only identity that has talked with the bot in a thread, or "" if several have."""
    sql = "SELECT partner FROM threads WHERE channel_id = :channel AND thread = :thread"
    rows = await session.rows(sql, channel=channel_id, thread=thread)
    return rows[0][0] if rows else None


async def join_thread(session: Session, channel_id: int, thread: str, identity: str) -> None:
    sql = """
        INSERT INTO threads VALUES (:channel, :thread, :who) ON CONFLICT (channel_id, thread)
        DO UPDATE SET partner = '' WHERE threads.partner <> excluded.partner
    """
    await session.rows(sql, channel=channel_id, thread=thread, who=identity)


def _conversation(row: Row) -> Conversation:
    return Conversation(
        id=row["id"],
        channel_id=row["channel_id"],
        thread=row["thread"],
        reach=Reach(row["reach"]),
        story=bool(row["story"]),
        started_at=from_timestamp(row["started_at"]),
        idle_at=from_timestamp(row["idle_at"]),
        ending=row["ending"] and Ending(row["ending"]),
        archivable=row["archiving"] != "never",
        mined_to=row["mined_to"],
        size=row["size"],
        turns=row["turns"],
        examples=row["examples"] and tuple(json.loads(row["examples"])),
        draws_facts=bool(row["draws_facts"]),
        from_history=bool(row["from_history"]),
    )
