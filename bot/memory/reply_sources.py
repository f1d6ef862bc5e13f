"""Lists the memories that a reply used and why, limited to what the caller may see."""

from dataclasses import dataclass

from bot.context import SpeakerContext
from bot.records import Kind, Memory, Message, Use
from bot.store import chips, memories, messages, provenance
from bot.store.database import Database

_ORDER = (Kind.FACT, "chip", Kind.DECISION, Kind.NOTE, Kind.PASSAGE, Kind.SUMMARY, Kind.MESSAGE)


@dataclass(frozen=True, slots=True)
class UsedMemory:
    """A used `item`, or a `chip` name. Has neither if the caller may not see it."""

    use: Use
    item: Message | Memory | None
    chip: str

    @property
    def reason(self) -> str:
        use = self.use
        if use.kind == "chip" and use.score is None:
            reason = f'fired by "{use.keyword}"' if use.keyword else "always on"
        elif use.kind == Kind.DECISION:
            reason = "a decision on this topic"
        elif use.score is None:
            reason = {"fact": "known", "summary": "a recent day"}.get(use.kind, "said just before")
        elif use.score == 0:
            reason = "found as related"
        elif use.kind == Kind.NOTE:
            reason = f"score {use.score:g}"
        else:
            reason = f"recalled, score {use.score:.1f}"
        return f"{reason}, but left out to save space" if use.left_out else reason


async def memories_used_by(
    database: Database, visit: SpeakerContext, reply: Message
) -> list[UsedMemory]:
    audience = visit.private_audience
    async with database.read() as session:
        uses = [use for use in await provenance.uses_of(session, reply.id) if use.kind in _ORDER]
        ids = {kind: [use.item_id for use in uses if use.kind == kind] for kind in _ORDER}
        named = await chips.get(session, ids["chip"])
        memory_ids = [use.item_id for use in uses if use.kind not in ("chip", Kind.MESSAGE)]
        kept = await memories.get(session, audience, memory_ids)
        said = await messages.get(session, audience, ids["message"])
    # Other people's facts may be used in a reply, but not browsed.
    own = [item for item in kept if item.kind is not Kind.FACT or item.person_id == visit.person.id]
    items: dict[tuple[str, int], Message | Memory] = {item.ref: item for item in own}
    items |= {message.ref: message for message in said}
    return [
        UsedMemory(
            use,
            items.get((use.kind, use.item_id)),
            named[use.item_id].name if use.kind == "chip" and use.item_id in named else "",
        )
        for use in sorted(uses, key=lambda use: (use.left_out, _ORDER.index(use.kind)))
    ]
