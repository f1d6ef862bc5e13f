"""Checks whose data may be stored. Checks run in the writing transaction, to avoid races."""

from collections.abc import Sequence
from enum import StrEnum

from bot.access import may_share
from bot.context import ChannelContext, SpeakerContext, identity_of
from bot.errors import InputError, NotAllowedError
from bot.events import Platform, Post
from bot.records import Person, Space
from bot.store import messages, pauses, people, set_aside, tombstones
from bot.store.database import Session
from bot.text.tracing import CUT_MARK


class Skip(StrEnum):
    """Why a post was not stored. Reports show the value."""

    STORED = "already stored"
    FORGOTTEN = "forgotten or off the record"
    PAUSED = "by people who paused their memory"
    ERASED = "by people who erased their data"
    EXPIRED = "older than memory.retention_days"
    EMPTY = "with no text"


def refuse_if_paused(person: Person) -> None:
    if person.paused:
        raise InputError("Your memory is paused, so I save nothing. Use `/memory resume` first.")


def refuse_in_story(scene: ChannelContext) -> None:
    if scene.story:
        raise InputError("I don't save facts in a story channel. Try a DM instead.")


def refuse_if_may_not_share(visit: SpeakerContext, space: Space) -> None:
    """Check a space's limit on sharing with everyone. Roles are known only inside that space."""
    here = visit.scene.space.id == space.id
    if space.sharing and not (
        here and may_share(visit.scene.settings.access, visit.speaker, space.sharing)
    ):
        who = "admins" if space.sharing == "admins" else "admins and one role"
        raise NotAllowedError(
            f"Only {who} can share with everyone there. You can save it for yourself."
        )


async def require_on_record(session: Session, person_id: int) -> None:
    """Refuse to store anything for a person who is paused, or was erased a moment ago."""
    person = (await people.get(session, [person_id])).get(person_id)
    if person is None or not person.name:
        raise InputError("Your data has just been erased, so I did not save that.")
    refuse_if_paused(person)


async def paused_posts(session: Session, platform: Platform, posts: Sequence[Post]) -> set[str]:
    """Return the ids of posts whose authors are paused, or were when they wrote them."""
    authors = {post.id: identity_of(platform, post.author) for post in posts}
    candidates = set(authors.values())
    paused = await people.paused_among(session, candidates)
    ended = await pauses.ended(session, candidates)
    return {
        post.id
        for post in posts
        if authors[post.id] in paused
        or any(start < post.sent_at < end for start, end in ended.get(authors[post.id], ()))
    }


async def forgotten_posts(
    session: Session, channel_id: int, post_ids: set[str]
) -> tuple[set[str], dict[str, str]]:
    """Return the posts that were deleted or set aside, and what is left of those that were cut.

    The platform, and its exports, still show all of them whole.
    """
    stored = await messages.posted_as(session, channel_id, post_ids)
    held = await set_aside.holds_on(session, [message.ref for message in stored.values()])
    gone = await tombstones.among(session, channel_id, post_ids)
    gone |= {post_id for post_id, message in stored.items() if message.ref in held}
    return gone, {post_id: m.text for post_id, m in stored.items() if CUT_MARK in m.text}


async def off_record_posts(
    session: Session, platform: Platform, posts: Sequence[Post], *, erased_may_return: bool
) -> dict[str, Skip]:
    """Return the ids of `paused_posts`, and of posts from before their authors' erasure.

    Storing a later post would bring back an erased person's name, which only they may do.
    """
    authors = {post.id: identity_of(platform, post.author) for post in posts}
    candidates = set(authors.values())
    paused = await paused_posts(session, platform, posts)
    erased = await people.erasures(session, candidates)
    gone = set() if erased_may_return else await people.nameless_among(session, set(erased))
    skipped = {}
    for post in posts:
        author = authors[post.id]
        if post.id in paused:
            skipped[post.id] = Skip.PAUSED
        elif author in gone or (author in erased and post.sent_at <= erased[author]):
            skipped[post.id] = Skip.ERASED
    return skipped
