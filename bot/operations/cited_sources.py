"""Opens what a reply cited, among the messages around it."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.audience import Audience
from bot.errors import NotFoundError
from bot.operations.actor import Actor
from bot.operations.transcript_entries import TranscriptEntry, entries_of
from bot.records import Channel, Memory, Message, Ref, oldest_first
from bot.services import Services
from bot.store import messages, places, provenance, reading, recall
from bot.store.database import Session

NEIGHBOURS = 4
THREAD_LIMIT = 500


@dataclass(frozen=True, slots=True)
class CitedSource:
    """A cited item. For a memory, `message` is the first one that it came from, if any is left."""

    item: Message | Memory
    channel: Channel | None
    message: Message | None
    entries: Sequence[TranscriptEntry]
    """`message` among its neighbours."""


async def cited_source(core: Services, actor: Actor, item_id: str) -> CitedSource:
    """Return an item such as "m12", if the actor may still see it."""
    ref, audience = Ref.parse(item_id), actor.audience
    async with core.database.read() as session:
        item = ref and (await recall.heard(session, audience, [ref])).get(ref)
        if not item:
            raise NotFoundError("That source has been forgotten or set aside.")
        message = item if isinstance(item, Message) else await _origin(session, audience, item)
        around = await _neighbours(session, audience, message) if message else []
        channel = message and await places.channel(session, message.channel_id)
    return CitedSource(item, channel, message, await entries_of(core, actor.visit, around))


async def _origin(session: Session, audience: Audience, memory: Memory) -> Message | None:
    ids = [message.id for message in await provenance.source_messages(session, [memory.id])]
    return next(iter(await messages.get(session, audience, ids)), None)


async def _neighbours(session: Session, audience: Audience, message: Message) -> list[Message]:
    """Inside a thread they are that thread's messages, and otherwise the channel's."""
    key = await reading.thread_of(session, message)
    if key != message.post_id:
        thread = await reading.in_thread(
            session, audience, message.channel_id, key, None, THREAD_LIMIT
        )
        if message in thread:
            at = thread.index(message)
            return thread[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS + 1]
    near = {message, *await reading.around(session, audience, message, NEIGHBOURS)}
    return oldest_first(near)
