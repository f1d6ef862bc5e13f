"""The one path that stores history: for learning, importing, catching up and the API.

Posts keep the platform's own ids, so a post that is already stored or was forgotten is skipped,
whichever way it came. Batches may arrive in any order. No model is called here.
"""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto

from bot.access import quoted_if_app
from bot.audience import Reach
from bot.context import ChannelContext, identity_of
from bot.events import Platform, Post, SpeakerKind
from bot.memory.past_conversations import ConversationSplitter, HistoryPost, is_recent
from bot.memory.write_rules import Skip, off_record_posts
from bot.sanitize import sanitize_post
from bot.store import channel_history, conversations, history, people, tombstones
from bot.store.database import Session

__all__ = ["Archiving", "HistoryPost", "Origin", "Skip", "Stored", "is_recent", "store_history"]


class Origin(Enum):
    """Where a batch comes from."""

    PAST = auto()
    """Learned or imported. It never joins an open conversation, or changes anybody's name."""
    MISSED = auto()
    """Written while the bot was down. The newest posts join the open conversation."""
    API = auto()
    """Like `MISSED`, but stored exactly as given: in that order, and already sanitized."""


class Archiving(Enum):
    """What the model later makes of a batch, after all live archiving and within the caps."""

    NONE = auto()
    SUMMARIES = auto()
    """No personal facts are drawn. Use this for a team's history."""
    FULL = auto()


@dataclass(frozen=True, slots=True)
class Stored:
    """The posts that were added, and how many were skipped for each reason."""

    added: list[Post]
    skipped: Counter[Skip]


async def store_history(
    session: Session,
    scene: ChannelContext,
    posts: Sequence[HistoryPost],
    now: datetime,
    *,
    origin: Origin = Origin.PAST,
    archiving: Archiving = Archiving.NONE,
    reach: Reach | None = None,
    platform: Platform | None = None,
) -> Stored:
    """Store one channel's posts in the caller's write transaction.

    `reach` narrows the posts beyond what is known of the channel, now or then. `platform` is
    where the authors' keys come from, if that is not the channel's own platform.
    """
    platform = platform or scene.space.platform
    fresh, skipped = await new_posts(session, scene, posts, now, origin=origin, platform=platform)
    if not fresh:
        return Stored([], skipped)
    if origin is not Origin.API:
        fresh = await asyncio.to_thread(_sanitized, scene, fresh)
    added = [post for post, _ in fresh]
    live = origin is not Origin.PAST
    person_ids = await _record_authors(session, platform, added, rename=live)
    widest = _narrower(scene.reach, reach or scene.reach)
    for part_reach, part in await _by_reach(session, scene, fresh, widest, origin):
        filing = history.Filing(
            scene.channel.id,
            part_reach,
            archivable=archiving is not Archiving.NONE,
            draws_facts=archiving is not Archiving.SUMMARIES,
            story=scene.story,
        )
        ids = await ConversationSplitter(scene, filing, now, live).store(session, part, person_ids)
        await conversations.archive_anew(session, ids, now)
    return Stored(added, skipped)


async def new_posts(
    session: Session,
    scene: ChannelContext,
    posts: Sequence[HistoryPost],
    now: datetime,
    *,
    origin: Origin,
    platform: Platform,
) -> tuple[list[HistoryPost], Counter[Skip]]:
    """Return the posts that `store_history` would add, and why it would skip the others."""
    if origin is not Origin.API:
        posts = sorted(posts, key=lambda item: item.post.sent_at)
    seen = await tombstones.seen_among(session, scene.channel.id, {post.id for post, _ in posts})
    forgotten = await tombstones.among(session, scene.channel.id, seen)
    off_record = await off_record_posts(
        session, platform, [post for post, _ in posts], erased_may_return=origin is not Origin.PAST
    )
    days = scene.settings.memory.retention_days
    fresh: list[HistoryPost] = []
    skipped: Counter[Skip] = Counter()
    # The bot's reply may repeat the post that it answers, so it is left out with that post.
    last_off_record: dict[str, Skip | None] = {}
    for item in posts:
        post, thread = item
        if post.author.kind is not SpeakerKind.SELF:
            last_off_record[thread] = off_record.get(post.id)
        if post.id in seen:
            skipped[Skip.FORGOTTEN if post.id in forgotten else Skip.STORED] += 1
        elif reason := last_off_record.get(thread):
            skipped[reason] += 1
        elif origin is not Origin.API and not post.text.strip():
            skipped[Skip.EMPTY] += 1
        elif origin is not Origin.API and days and now - post.sent_at > timedelta(days=days):
            skipped[Skip.EXPIRED] += 1
        else:
            fresh.append(item)
            seen.add(post.id)
    return fresh, skipped


async def _by_reach(
    session: Session, scene: ChannelContext, posts: list[HistoryPost], widest: Reach, origin: Origin
) -> list[tuple[Reach, list[HistoryPost]]]:
    """Opening a channel reveals nothing, so what was written before that keeps its old reach."""
    known = await channel_history.get(session, scene.channel.id)
    if origin is Origin.API or not known.past_reach:
        return [(widest, posts)]
    earlier = [item for item in posts if item.post.sent_at < known.past_until]
    parts = (_narrower(widest, known.past_reach), earlier), (widest, posts[len(earlier) :])
    return [(reach, part) for reach, part in parts if part]


def _sanitized(scene: ChannelContext, posts: Sequence[HistoryPost]) -> list[HistoryPost]:
    access = scene.settings.access
    return [
        HistoryPost(quoted_if_app(access, sanitize_post(post)), thread) for post, thread in posts
    ]


def _narrower(first: Reach, second: Reach) -> Reach:
    return min(first, second, key=list(Reach).index)


async def _record_authors(
    session: Session, platform: Platform, posts: Sequence[Post], *, rename: bool
) -> dict[str, int]:
    """Return each author's person id, by key. Other bots count as people; only ours has none."""
    authors = {
        identity_of(platform, post.author): post.author
        for post in posts
        if post.author.kind is not SpeakerKind.SELF
    }
    known = {} if rename else await people.ids_of(session, set(authors))
    return {
        author.key: known.get(identity)
        or (await people.record(session, identity, author.name or author.key)).id
        for identity, author in authors.items()
    }
