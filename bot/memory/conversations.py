"""Starts and ends conversations."""

from datetime import datetime, timedelta

from bot.clock import Clock
from bot.context import ChannelContext
from bot.memory.ephemeral import EphemeralStore
from bot.records import Conversation, Ending
from bot.store import active_chips, conversations
from bot.store.database import Database, Session


class Conversations:
    """Ends conversations on request."""

    def __init__(self, database: Database, ephemeral: EphemeralStore, clock: Clock) -> None:
        self._database = database
        self._ephemeral = ephemeral
        self._clock = clock

    async def end(self, scene: ChannelContext) -> bool:
        """End the conversation here. Return False if none was open."""
        self._ephemeral.drop_place(scene.channel.id, scene.thread)
        async with self._database.write() as session:
            await active_chips.dismiss(session, scene.channel.id, scene.thread)
            current = await conversations.open_in(session, scene.channel.id, scene.thread)
            if current:
                await conversations.end(session, [current.id], Ending.ASKED, self._clock())
        return current is not None


async def join(
    session: Session, scene: ChannelContext, now: datetime, *, archivable: bool = True
) -> Conversation:
    """Return the conversation that a message written `now` belongs to, and keep it open."""
    idle_at = now + timedelta(seconds=scene.idle_seconds)
    place = scene.channel.id, scene.thread
    if current := await conversations.open_in(session, *place):
        ending = _ending_due(current, scene, now, archivable)
        if ending is None:
            await conversations.keep_open(session, current.id, max(idle_at, current.idle_at))
            return current
        if ending is Ending.FULL:
            await active_chips.hold(session, *place, idle_at)
        await conversations.end(session, [current.id], ending, now)
    started = await conversations.start(
        session, *place, scene.reach, now, idle_at, story=scene.story, archivable=archivable
    )
    parent_id = (scene.channel.parent_id or scene.channel.id) if scene.thread else None
    await active_chips.adopt(session, *place, parent_id, now)
    return started


def _ending_due(
    conversation: Conversation, scene: ChannelContext, now: datetime, archivable: bool
) -> Ending | None:
    caps = scene.settings.memory
    if now >= conversation.idle_at:
        return Ending.IDLE
    if (conversation.reach, conversation.story) != (scene.reach, scene.story):
        return Ending.ASKED
    too_old = now - conversation.started_at >= timedelta(hours=caps.conversation_hours)
    full = too_old or conversation.size >= caps.conversation_messages
    return Ending.FULL if full or conversation.archivable != archivable else None
