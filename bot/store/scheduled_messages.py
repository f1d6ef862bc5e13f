"""Queries for the reminders and digests that a project's chats keep as messages."""

from collections.abc import Collection

from bot.events import Post
from bot.records import Ending, Message
from bot.schedules.schedule import Schedule, ScheduleKind
from bot.store import conversations, messages
from bot.store.database import Session, column


async def add(session: Session, schedule: Schedule, post: Post) -> Message:
    """Store a post in a conversation of its own, which is never summarised or read for facts."""
    sql = """
        INSERT INTO conversations (channel_id, thread, reach, story, started_at, idle_at, ending,
                                   archiving)
        VALUES (:channel, '', :reach, FALSE, :now, :now, :ending, 'never') RETURNING id
    """
    values = {"channel": schedule.channel_id, "reach": schedule.reach, "ending": Ending.ASKED}
    (row,) = await session.rows(sql, **values, now=post.sent_at)
    conversation = await conversations.lengthen(session, row[0], 0)
    message = await messages.add(session, conversation, post, None)
    owner = schedule.person_id if schedule.kind is ScheduleKind.REMINDER else None
    sql = "INSERT INTO scheduled_messages VALUES (:message, :schedule, :owner, FALSE)"
    await session.rows(sql, message=message.id, schedule=schedule.id, owner=owner)
    return message


async def senders(session: Session, message_ids: Collection[int]) -> list[tuple[int, int]]:
    """Return those that a schedule sent, each with its id, or with 0 if that schedule is gone."""
    sql = "SELECT message_id, schedule_id FROM scheduled_messages WHERE message_id IN :ids"
    return [(row[0], row[1] or 0) for row in await session.rows(sql, ids=message_ids)]


async def sent_by(session: Session, schedule_ids: Collection[int]) -> list[Message]:
    """Return the messages that these schedules have sent."""
    sql = """
        SELECT m.* FROM scheduled_messages s JOIN messages m ON m.id = s.message_id
        WHERE s.schedule_id IN :ids
    """
    return [messages.message_from(row) for row in await session.rows(sql, ids=schedule_ids)]


async def reminders_of(session: Session, person_id: int) -> list[Message]:
    """Return the reminders that a person was sent, which are their own words."""
    sql = """
        SELECT m.* FROM scheduled_messages s JOIN messages m ON m.id = s.message_id
        WHERE s.person_id = :person
    """
    return [messages.message_from(row) for row in await session.rows(sql, person=person_id)]


async def ids_after(session: Session, channel_id: int, after: int | None) -> list[int]:
    """Return a chat's scheduled messages that follow an id, or with None those not yet shown."""
    sql = f"""
        SELECT s.message_id FROM scheduled_messages s CROSS JOIN messages m
        WHERE m.id = s.message_id AND m.channel_id = :channel
        AND {"NOT s.shown" if after is None else "s.message_id > :after"}
        ORDER BY s.message_id LIMIT 50
    """
    return column(await session.rows(sql, channel=channel_id, after=after))


async def mark_shown(session: Session, message_ids: Collection[int]) -> None:
    """Record that the terminal has shown these."""
    sql = "UPDATE scheduled_messages SET shown = TRUE WHERE message_id IN :ids"
    await session.rows(sql, ids=message_ids)
