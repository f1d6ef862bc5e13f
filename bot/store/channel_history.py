"""Queries for what is known of a channel's past: since when it is stored, and who could read it."""

from dataclasses import dataclass
from datetime import datetime

from bot.audience import Reach, reach_of
from bot.records import Channel, Mode
from bot.store.database import Session, from_timestamp

BEGINNING = from_timestamp(0)


@dataclass(frozen=True, slots=True)
class ChannelHistory:
    """The times at which a channel's rules changed."""

    mode_since: datetime = BEGINNING
    answered_to: datetime = BEGINNING
    """Nothing earlier gets a late reply."""
    past_reach: Reach | None = None
    """The reach of what was written before `past_until`."""
    past_until: datetime = BEGINNING
    skips_apps: bool = False
    """It was set to listen under the first release, so nobody has asked for apps' posts."""


async def stored_since(session: Session, channel_id: int) -> datetime | None:
    """Return from when all of a channel's messages are stored, by listening or by learning.

    None means that it is not storing them all now. Retention may have removed the oldest since.
    """
    sql = "SELECT stored_since FROM channel_history WHERE channel_id = :channel"
    rows = await session.rows(sql, channel=channel_id)
    return from_timestamp(rows[0][0]) if rows and rows[0][0] is not None else None


async def get(session: Session, channel_id: int) -> ChannelHistory:
    sql = "SELECT * FROM channel_history WHERE channel_id = :channel"
    for row in await session.rows(sql, channel=channel_id):
        return ChannelHistory(
            from_timestamp(row["mode_since"] or 0),
            from_timestamp(row["answered_to"]),
            row["past_reach"] and Reach(row["past_reach"]),
            from_timestamp(row["past_until"] or 0),
            bool(row["skips_apps"]),
        )
    return ChannelHistory()


async def record_change(session: Session, before: Channel, after: Channel, now: datetime) -> None:
    """Note the time of a change to a channel's mode or visibility."""
    if (before.mode, before.unannounced) != (after.mode, after.unannounced):
        await _ensure(session, after.id)
        sql = """
            UPDATE channel_history SET mode_since = :now, skips_apps = FALSE,
                stored_since = CASE WHEN :stores_all THEN COALESCE(stored_since, :now) END
            WHERE channel_id = :channel
        """
        await session.rows(sql, channel=after.id, now=now, stores_all=after.stores_all)
    was, is_now = (reach_of(c.visibility, story=c.mode is Mode.STORY) for c in (before, after))
    if _width(was) < _width(is_now) and await _is_certain(session, before, was):
        narrowest = min((await get(session, after.id)).past_reach or was, was, key=_width)
        await _ensure(session, after.id)
        sql = """
            UPDATE channel_history SET past_reach = :reach, past_until = :now
            WHERE channel_id = :channel
        """
        await session.rows(sql, channel=after.id, reach=narrowest, now=now)


async def record_learned(session: Session, channel_id: int, start: datetime) -> None:
    """Move `stored_since` back, but only to a stored message: the platform may hide older ones."""
    await _ensure(session, channel_id)
    sql = "SELECT MIN(sent_at) FROM messages WHERE channel_id = :channel AND sent_at >= :start"
    (row,) = await session.rows(sql, channel=channel_id, start=start)
    sql = """
        UPDATE channel_history SET stored_since = :oldest
        WHERE channel_id = :channel AND (stored_since IS NULL OR stored_since > :oldest)
    """
    await session.rows(sql, channel=channel_id, oldest=row[0])


async def record_answered(session: Session, channel_id: int, until: datetime) -> None:
    await _ensure(session, channel_id)
    sql = "UPDATE channel_history SET answered_to = :until WHERE channel_id = :channel"
    await session.rows(sql, channel=channel_id, until=until)


async def date_unknown_modes(session: Session, now: datetime) -> None:
    """Date the modes that an earlier version set, so that nothing is stored from before them."""
    await session.rows(
        "UPDATE channel_history SET mode_since = :now WHERE mode_since IS NULL", now=now
    )


async def _ensure(session: Session, channel_id: int) -> None:
    sql = "INSERT INTO channel_history (channel_id) VALUES (:channel) ON CONFLICT DO NOTHING"
    await session.rows(sql, channel=channel_id)


async def _is_certain(session: Session, channel: Channel, reach: Reach) -> bool:
    """External also means unknown, so it counts only if something was said at the time."""
    if reach is not Reach.EXTERNAL:
        return True
    sql = """
        SELECT 1 FROM conversations
        WHERE channel_id = :channel AND reach = 'external' AND NOT from_history LIMIT 1
    """
    return bool(await session.rows(sql, channel=channel.id))


def _width(reach: Reach) -> int:
    return list(Reach).index(reach)
