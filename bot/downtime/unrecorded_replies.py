"""Records a reply that was posted just before a crash, from the platform's copy of it.

Its words are kept only as far as forgetting could later trace them.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import takewhile

from bot.context import ChannelContext
from bot.events import Post, Speaker, SpeakerKind
from bot.memory.past_prompts import prompt_words
from bot.records import Kind, Message, Ref
from bot.sanitize import sanitize_post
from bot.store import conversations, messages, pending_replies, provenance, removal, tombstones
from bot.store.database import Session
from bot.store.pending_replies import Origins, PendingReply
from bot.text.tracing import cut, notable_words

NOT_KEPT = "(an answer)"


async def record(
    session: Session, scene: ChannelContext, asked_id: str, later: Sequence[Post], now: datetime
) -> None:
    """Record the pending reply to a post, if it is among the posts that followed that one."""
    channel_id = scene.channel.id
    pending = (await pending_replies.to_posts(session, channel_id, [asked_id])).get(asked_id)
    if pending is None:
        return
    await pending_replies.remove(session, pending.asked)
    if not (parts := await _parts(session, channel_id, pending, later)):
        return
    question = (await messages.posted_as(session, channel_id, {asked_id}))[asked_id]
    text = await _traceable(session, pending, question, "\n".join(part.text for part in parts))
    author = Speaker("", scene.settings.chat.name, SpeakerKind.SELF)
    post = sanitize_post(replace(parts[0], author=author, text=text, replies_to=asked_id))
    idle_at, more = now + timedelta(seconds=scene.idle_seconds), [part.id for part in parts[1:]]
    reply = await messages.add_reply(
        session, question.conversation_id, post, more, pending.asked, 0, idle_at
    )
    await messages.move(session, reply.id, await messages.position_of(session, question.id))
    if text != NOT_KEPT:
        await provenance.record_uses(session, reply.id, pending.uses)
    await conversations.archive_anew(session, [question.conversation_id], now)


async def _parts(
    session: Session, channel_id: int, pending: PendingReply, later: Sequence[Post]
) -> list[Post]:
    """Turns in one place never overlap, so a reply ends where the next known one starts."""
    own = [
        p for p in later if p.author.kind is SpeakerKind.SELF and p.sent_at >= pending.started_at
    ]
    known = await tombstones.seen_among(session, channel_id, {post.id for post in own})
    own.sort(key=lambda post: post.sent_at)
    return list(takewhile(lambda post: post.id not in known, own))


async def _traceable(session: Session, pending: PendingReply, question: Message, text: str) -> str:
    used = {
        Ref(Kind(use.kind), use.item_id)
        for use in pending.uses
        if use.kind != "chip" and not use.left_out
    }
    if pending.origins is Origins.OFF_LIMITS or await removal.any_change_since(
        session, pending.log_position, question.channel_id, used
    ):
        return NOT_KEPT
    if pending.origins is Origins.UNSTORED:
        said = await messages.whole(session, question.conversation_id)
        items = [*said, *await removal.existing(session, used)]
        return cut(text, notable_words(text).difference(*map(prompt_words, items)))
    return text
