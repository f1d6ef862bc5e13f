"""Splits one budget between notes and recalled text. Notes come first."""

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
"""How many notes, and how many hits, are recorded as left out, for `/memory why`."""
_LINE_OVERHEAD = 42  # A recalled line's id, date, channel and quotation marks.
_LEADING = 3  # The best few hits, which get longer passages.
_LEADING_PASSAGE = 700
_PASSAGE = 320
_SHORTEST_PASSAGE = 80


def attach_notes(
    scored: Sequence[Scored], hits: Sequence[Hit], message: str, places: int, room: int
) -> list[Attached]:
    """Select up to `places` notes: keyword matches first, then recall hits."""
    candidates: dict[Message | Memory, float] = {}
    for match in scored:
        candidates.setdefault(match.memory, match.score)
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
    """Fit as many hits as possible, best first, by cutting long ones to a passage."""
    said = {note.text for note in notes}
    # A duplicate keeps its first position and takes recall's score.
    distinct = {hit.item.ref: hit for hit in hits if hit.item.ref.kind is not Kind.NOTE}
    new = [hit for hit in distinct.values() if hit.item.text not in said]
    shares = _shares([hit.item for hit in new], room)
    fitting = [
        Attached(hit.item, hit.score, passage(hit.item.text, message, share), hit.later_word)
        for hit, share in zip(new, shares, strict=False)
    ]
    runners_up = new[len(shares) :][:RUNNERS_UP]
    return fitting + [Attached(hit.item, hit.score, "") for hit in runners_up]


def _shares(items: Sequence[Message | Memory], room: int) -> list[int]:
    """Return the room for each item's text, until it runs out. What is spare goes to the best."""
    longest = max(room // min(_LEADING, len(items) or 1), _SHORTEST_PASSAGE)
    sizes: list[int] = []
    shares: list[int] = []
    for rank, item in enumerate(items):
        whole = min(size(item.text[:longest]), longest)
        overhead = _overhead(item)
        share = min(whole, _LEADING_PASSAGE if rank < _LEADING else _PASSAGE, room - overhead)
        if share < min(whole, _SHORTEST_PASSAGE):
            break
        sizes.append(whole)
        shares.append(share)
        room -= share + overhead
    for rank, whole in enumerate(sizes):
        extra = min(whole - shares[rank], room)
        shares[rank] += extra
        room -= extra
    return shares


def _overhead(item: Message | Memory) -> int:
    return _LINE_OVERHEAD + size(item.author if isinstance(item, Message) else item.kind)


FOLLOW_UPS_LIMIT = 2


async def notes_behind(
    session: Session, audience: Audience, held_posts: Sequence[EphemeralPost]
) -> list[Scored]:
    """Return the speaker's usable notes made from the referenced posts, newest first."""
    posts = {held.post.id for held in held_posts if held.kind is EphemeralKind.LEANED_ON}
    ids = await provenance.taken_from(session, audience.channel_id, posts) if posts else []
    found = await memories.get(session, audience, ids) if ids else []
    return [
        Scored(note, 0)
        for note in sorted(found, key=lambda note: -note.id)
        if note.kind is Kind.NOTE and (note.for_everyone or note.person_id == audience.speaker_id)
    ]


async def follow_ups_to(
    session: Session, audience: Audience, note_id: int, skip: Collection[Ref]
) -> list[Message]:
    """Return the latest statements on a note's subject. Questions add nothing, so are skipped."""
    ids = await provenance.followers(session, note_id)
    said = await messages.get(session, audience, ids) if ids else []
    stated = [message for message in said if not message.text.rstrip().endswith(("?", "？", "؟"))]
    return [message for message in stated[-FOLLOW_UPS_LIMIT:] if message.ref not in skip]
