"""Checks whose data may be stored. Checks run in the writing transaction, to avoid races."""

from collections.abc import Sequence

from bot.context import ChannelContext, identity_of
from bot.errors import InputError
from bot.events import Post
from bot.records import Person
from bot.store import people
from bot.store.database import Session


def refuse_if_paused(person: Person) -> None:
    if person.paused:
        raise InputError("You are off the record, so I save nothing. Use `/memory resume` first.")


def refuse_in_story(scene: ChannelContext) -> None:
    if scene.story:
        raise InputError("I don't save facts in a story channel. Try a DM instead.")


async def require_on_record(session: Session, person_id: int) -> None:
    """Refuse to store anything for a person who is paused, or was erased a moment ago."""
    person = (await people.get(session, [person_id])).get(person_id)
    if person is None or not person.name:
        raise InputError("Your data has just been erased, so I did not save that.")
    refuse_if_paused(person)


async def storable_posts(
    session: Session, scene: ChannelContext, posts: Sequence[Post]
) -> list[Post]:
    """Leave out posts by paused people, and posts written before their author was erased."""
    authors = [identity_of(scene.space.platform, post.author) for post in posts]
    paused = await people.paused_among(session, set(authors))
    erased = await people.erasures(session, set(authors))
    return [
        post
        for post, author in zip(posts, authors, strict=True)
        if author not in paused and not (author in erased and post.sent_at <= erased[author])
    ]
