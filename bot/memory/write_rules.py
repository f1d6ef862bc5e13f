"""Checks whose data may be stored. Checks run in the writing transaction, to avoid races."""

from collections.abc import Sequence
from enum import StrEnum

from bot.access import may_share
from bot.context import ChannelContext, SpeakerContext, identity_of
from bot.errors import InputError, NotAllowedError
from bot.events import Platform, Post
from bot.records import Person, Space
from bot.store import people
from bot.store.database import Session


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
        raise InputError("You are off the record, so I save nothing. Use `/memory resume` first.")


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


async def off_record_posts(
    session: Session, platform: Platform, posts: Sequence[Post], *, erased_may_return: bool
) -> dict[str, Skip]:
    """Return the ids of posts by paused people, and of those from before an author's erasure.

    Storing a later post would bring back an erased person's name, which only they may do.
    """
    authors = {post.id: identity_of(platform, post.author) for post in posts}
    candidates = set(authors.values())
    paused = await people.paused_among(session, candidates)
    erased = await people.erasures(session, candidates)
    gone = set() if erased_may_return else await people.nameless_among(session, set(erased))
    skipped = {}
    for post in posts:
        author = authors[post.id]
        if author in paused:
            skipped[post.id] = Skip.PAUSED
        elif author in gone or (author in erased and post.sent_at <= erased[author]):
            skipped[post.id] = Skip.ERASED
    return skipped
