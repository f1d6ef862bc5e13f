"""A note's text never changes, but its subject moves on, in words such as "it slips to May".

So a note is attached in the thread that it was taken from, and wherever it is attached it brings
the last things that people stated while it was in view.
"""

from collections.abc import Collection, Sequence

from bot.audience import Audience
from bot.memory.notes import Scored
from bot.memory.passing import Glimpse, Seen
from bot.records import Kind, Message, Ref
from bot.store import memories, messages, provenance
from bot.store.database import Session

SEQUELS_LIMIT = 2


async def notes_behind(
    session: Session, audience: Audience, glimpses: Sequence[Glimpse]
) -> list[Scored]:
    """Return the speaker's usable notes of the posts that a message leans on, newest first."""
    posts = {one.post.id for one in glimpses if one.seen is Seen.LEANED_ON}
    ids = await provenance.taken_from(session, audience.channel_id, posts) if posts else []
    found = await memories.get(session, audience, ids) if ids else []
    return [
        Scored(one, 0)
        for one in sorted(found, key=lambda one: -one.id)
        if one.kind is Kind.NOTE and (one.for_everyone or one.person_id == audience.speaker_id)
    ]


async def sequels_to(
    session: Session, audience: Audience, note_id: int, skip: Collection[Ref]
) -> list[Message]:
    """Return the last statements on a note's subject. Questions tell nothing new."""
    ids = await provenance.followers(session, note_id)
    said = await messages.get(session, audience, ids) if ids else []
    stated = [one for one in said if not one.text.rstrip().endswith(("?", "？", "؟"))]
    return [one for one in stated[-SEQUELS_LIMIT:] if one.ref not in skip]
