"""Queries for replies that are being posted. A row outlives its turn only if that was cut short."""

import json
from collections.abc import Collection, Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from bot.records import Use
from bot.store.database import Session, from_timestamp


class Origins(StrEnum):
    """Where a reply's words may have come from, which decides how many can be kept."""

    STORED = "stored"
    """Its conversation and its `uses`."""
    UNSTORED = "unstored"
    """Also bystanders' posts or attachments."""
    OFF_LIMITS = "off limits"
    """Also an outside tool's result, a reminder, or something that the turn forgot."""


class PendingReply(NamedTuple):
    """What is needed to record a reply, apart from its text."""

    asked: Sequence[int]
    uses: Sequence[Use]
    log_position: int
    origins: Origins
    started_at: datetime


async def save(session: Session, reply: PendingReply) -> None:
    """Add or update a pending reply, unless its message has been deleted."""
    await session.rows(
        """
        INSERT INTO pending_replies
        SELECT id, :asked, :uses, :position, :origins, :started_at FROM messages WHERE id = :id
        ON CONFLICT (message_id) DO UPDATE SET
            asked = excluded.asked, uses = excluded.uses, log_position = excluded.log_position,
            origins = excluded.origins, started_at = excluded.started_at
        """,
        id=reply.asked[-1],
        asked=json.dumps(reply.asked),
        uses=json.dumps([use._replace(keyword="") for use in reply.uses]),
        position=reply.log_position,
        origins=reply.origins,
        started_at=reply.started_at,
    )


async def to_posts(
    session: Session, channel_id: int, posts: Collection[str]
) -> dict[str, PendingReply]:
    """Return the pending replies to those of these posts that have no other, newest first."""
    sql = """
        SELECT m.post_id, p.* FROM pending_replies p JOIN messages m ON m.id = p.message_id
        WHERE m.channel_id = :channel AND m.post_id IN :posts AND m.answered_by IS NULL
        ORDER BY p.started_at DESC
    """
    return {
        row["post_id"]: PendingReply(
            json.loads(row["asked"]),
            [Use(*use) for use in json.loads(row["uses"])],
            row["log_position"],
            Origins(row["origins"]),
            from_timestamp(row["started_at"]),
        )
        for row in await session.rows(sql, channel=channel_id, posts=posts)
    }


async def remove(session: Session, asked: Collection[int]) -> None:
    await session.rows("DELETE FROM pending_replies WHERE message_id IN :asked", asked=asked)
