"""Ids of posts that were forgotten or are off the record, kept so that they are never stored."""

from collections.abc import Collection

from bot.store.database import Session, column


async def among(session: Session, channel_id: int, posts: set[str]) -> set[str]:
    """Return the posts that have a tombstone, or will have once a large deletion reaches them."""
    sql = """
        SELECT post_id FROM unkept_posts WHERE channel_id = :channel AND post_id IN :posts
        UNION ALL SELECT post_id FROM (
            SELECT post_id, id FROM messages WHERE channel_id = :channel AND post_id IN :posts
            UNION ALL SELECT post_id, message_id FROM reply_parts
            WHERE channel_id = :channel AND post_id IN :posts
        ) stored JOIN pending_deletions ON table_name = 'messages' AND item_id = stored.id
    """
    return set(column(await session.rows(sql, channel=channel_id, posts=posts)))


async def seen_among(session: Session, channel_id: int, posts: set[str]) -> set[str]:
    """Return the posts that are stored or have a tombstone."""
    sql = """
        SELECT post_id FROM messages WHERE channel_id = :channel AND post_id IN :posts
        UNION ALL
        SELECT post_id FROM reply_parts WHERE channel_id = :channel AND post_id IN :posts
        UNION ALL
        SELECT post_id FROM unkept_posts WHERE channel_id = :channel AND post_id IN :posts
    """
    return set(column(await session.rows(sql, channel=channel_id, posts=posts)))


async def was_seen(session: Session, channel_id: int, post_id: str) -> bool:
    return bool(await seen_among(session, channel_id, {post_id}))


async def add(session: Session, channel_id: int, posts: Collection[str]) -> None:
    sql = """
        INSERT INTO unkept_posts SELECT id, :post FROM channels WHERE id = :channel
        ON CONFLICT DO NOTHING
    """
    await session.each(sql, ({"channel": channel_id, "post": post} for post in posts))


async def remove(session: Session, channel_id: int, post_id: str) -> None:
    sql = "DELETE FROM unkept_posts WHERE channel_id = :channel AND post_id = :post"
    await session.rows(sql, channel=channel_id, post=post_id)


def of_refusal(post_id: str) -> str:
    """Return the id that says only that a post was refused, so that it is not refused twice."""
    return f"refused:{post_id}"


def of_files(post_id: str) -> str:
    """Return the id under which only a post's files are forgotten."""
    return f"files:{post_id}"
