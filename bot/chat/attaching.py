"""Shares one budget between the best notes and, with what they leave, recalled text."""

from collections.abc import Sequence

from bot.chat.recollection import Attached
from bot.memory.notes import Scored
from bot.recall.search import Hit
from bot.records import Kind, Memory, Message
from bot.text.fitting import passage, size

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
