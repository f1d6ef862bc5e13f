"""Chooses which posts around a message go in the prompt: its thread, and bystanders' talk."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.chat.prompt_inputs import cut_message
from bot.context import SpeakerContext
from bot.events import SpeakerKind
from bot.memory.ephemeral import EphemeralKind, EphemeralPost
from bot.memory.write_rules import paused_posts
from bot.records import Message
from bot.store import messages, tombstones
from bot.store.database import Session

_LINE_OVERHEAD = 50


@dataclass(frozen=True, slots=True)
class Surrounding:
    """The posts around a message that its conversation does not hold."""

    stored: Sequence[Message] = ()
    unstored: Sequence[EphemeralPost] = ()
    is_cut: bool = False
    """Some of the thread's replies are missing, after its opening post."""


async def surrounding_posts(
    session: Session,
    visit: SpeakerContext,
    held_posts: Sequence[EphemeralPost],
    history: Sequence[Message],
    budget: int,
) -> Surrounding:
    limit = visit.scene.settings.chat.bystander_messages
    nearby = [held for held in held_posts if held.kind is EphemeralKind.NEARBY]
    referenced = [held for held in held_posts if held.kind is EphemeralKind.LEANED_ON]
    seen = {held.post.id: held for held in (*referenced, *(nearby[-limit:] if limit else ()))}
    if not seen:
        return Surrounding()
    channel_id = visit.scene.channel.id
    stored = await messages.posted_as(session, channel_id, set(seen))
    deleted = await tombstones.among(session, channel_id, set(seen))
    platform = visit.scene.space.platform
    paused = await paused_posts(session, platform, [held.post for held in seen.values()])
    ids = {message.id for message in stored.values()} - {message.id for message in history}
    posts: list[Message | EphemeralPost] = [*await messages.get(session, visit.audience, ids)]
    posts += (
        held
        for post_id, held in seen.items()
        if post_id not in stored and post_id not in deleted and post_id not in paused
        # The bot's own posts may repeat what has since been forgotten.
        if held.post.author.kind is not SpeakerKind.SELF and held.post.text
    )
    posts.sort(key=lambda post: (post if isinstance(post, Message) else post.post).sent_at)
    in_thread = bool(visit.scene.thread and referenced)
    kept = _fitting(posts, budget, keep_first=in_thread)
    return Surrounding(
        [post for post in kept if isinstance(post, Message)],
        [post for post in kept if isinstance(post, EphemeralPost)],
        in_thread and (len(kept) < len(posts) or any(held.before_a_gap for held in referenced)),
    )


def _fitting(
    posts: Sequence[Message | EphemeralPost], budget: int, *, keep_first: bool
) -> list[Message | EphemeralPost]:
    """Return the latest posts that fit. A thread makes little sense without its first."""
    places = [*([0] if keep_first and posts else []), *reversed(range(keep_first, len(posts)))]
    kept, longest = {}, budget // 3
    for place in places:
        post = posts[place]
        if isinstance(post, Message):
            post = cut_message(post, longest)
        size = len((post if isinstance(post, Message) else post.post).text) + _LINE_OVERHEAD
        if size <= budget:
            budget -= size
            kept[place] = post
    return [kept[place] for place in sorted(kept)]
