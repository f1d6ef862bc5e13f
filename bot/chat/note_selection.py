"""Shares one budget between the best notes and, with what they leave, recalled text."""

from collections.abc import Collection, Sequence

from bot.audience import Audience
from bot.chat.prompt_inputs import Attached
from bot.memory.ephemeral import EphemeralKind, EphemeralPost
from bot.memory.notes import Scored
from bot.recall.search import Hit
from bot.records import Kind, Memory, Message, Ref
from bot.store import memories, messages, provenance
from bot.store.database import Session
from bot.text.passages import passage, size

RUNNERS_UP = 3
"""Notes that are recorded as left out, for `/memory why`."""
_DATE_AND_SPEAKER = 40
_SHORTEST_PASSAGE = 80


def attach_notes(
    scored: Sequence[Scored], hits: Sequence[Hit], message: str, places: int, room: int
) -> list[Attached]:
    """Fill the places with the notes that scored, and then with those that recall found."""
    candidates: dict[Message | Memory, float] = {}
    for one in scored:
        candidates.setdefault(one.memory, one.score)
    for hit in hits:
        if hit.item.ref.kind is Kind.NOTE:
            candidates.setdefault(hit.item, 0)
    share = room // max(min(places, len(candidates)), 1)
    ranked = list(candidates.items())[: places and places + RUNNERS_UP]
    return [
        Attached(note, score, passage(note.text, message, share) if rank < places else "")
        for rank, (note, score) in enumerate(ranked)
    ]


def attach_recalled(
    hits: Sequence[Hit], notes: Sequence[Attached], message: str, room: int
) -> list[Attached]:
    """Cut hits to fit, in their order. No one of several takes more than a third of the room."""
    said = {note.text for note in notes}
    # What is found twice keeps its first place, and recall's score.
    distinct = {hit.item.ref: hit for hit in hits if hit.item.ref.kind is not Kind.NOTE}
    new = [hit for hit in distinct.values() if hit.item.text not in said]
    longest = max(room // min(3, len(new) or 1), _SHORTEST_PASSAGE)
    recalled = []
    for hit in new:
        share = min(longest, room - _DATE_AND_SPEAKER)
        whole_or_enough = share >= min(_SHORTEST_PASSAGE, size(hit.item.text[:_SHORTEST_PASSAGE]))
        text = passage(hit.item.text, message, share) if whole_or_enough else ""
        recalled.append(Attached(hit.item, hit.score, text))
        room -= size(text) + _DATE_AND_SPEAKER
    return recalled


FOLLOW_UPS_LIMIT = 2


async def notes_behind(
    session: Session, audience: Audience, held_posts: Sequence[EphemeralPost]
) -> list[Scored]:
    """Return the speaker's usable notes of the posts that a message leans on, newest first."""
    posts = {one.post.id for one in held_posts if one.seen is EphemeralKind.LEANED_ON}
    ids = await provenance.taken_from(session, audience.channel_id, posts) if posts else []
    found = await memories.get(session, audience, ids) if ids else []
    return [
        Scored(one, 0)
        for one in sorted(found, key=lambda one: -one.id)
        if one.kind is Kind.NOTE and (one.for_everyone or one.person_id == audience.speaker_id)
    ]


async def follow_ups_to(
    session: Session, audience: Audience, note_id: int, skip: Collection[Ref]
) -> list[Message]:
    """Return the last statements on a note's subject. Questions tell nothing new."""
    ids = await provenance.followers(session, note_id)
    said = await messages.get(session, audience, ids) if ids else []
    stated = [one for one in said if not one.text.rstrip().endswith(("?", "？", "؟"))]
    return [one for one in stated[-FOLLOW_UPS_LIMIT:] if one.ref not in skip]
