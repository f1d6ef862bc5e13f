"""What a transcript shows beside each message."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.answers import Action, Answer
from bot.command_names import renamed
from bot.context import SpeakerContext
from bot.memory.reply_sources import UsedMemory, memories_used_by
from bot.records import Message
from bot.schedules.wording import sent_actions
from bot.services import Services
from bot.store import (
    lists,
    messages,
    provenance,
    scheduled_messages,
    schedules,
    set_aside,
    transcripts,
)
from bot.store.database import Session


@dataclass(frozen=True, slots=True)
class TranscriptEntry:
    """A message and the memories it used."""

    message: Message
    used: Sequence[UsedMemory] = ()
    set_aside: bool = False
    scheduled: bool = False
    """It is a reminder or a digest."""
    actions: Sequence[Action] = ()
    cut_short: bool = False
    can_retry: bool = False
    """It is the reader's own message, or the reply to one."""
    in_thread: bool = False
    thread_root: Message | None = None
    """The message that opened its thread, if the reader may see it."""


async def entries_of(
    core: Services, visit: SpeakerContext, found: Sequence[Message]
) -> list[TranscriptEntry]:
    database, ids = core.database, [message.id for message in found]
    async with database.read() as session:
        actions = await scheduled_actions(core, session, found)
        influenced = await lists.influenced_among(session, ids) - actions.keys()
        held = await set_aside.holds_on(session, [message.ref for message in found])
        unfinished = await transcripts.unfinished_among(session, ids)
        roots = await transcripts.thread_roots(session, ids)
        questions = await provenance.questions_of(session, ids)
        last_asked = {reply_id: max(asked) for reply_id, asked in questions.items()}
        others = await messages.shown(
            session, visit.audience, [*roots.values(), *last_asked.values()]
        )
    related = {message.id: message for message in others}
    own = {message.id for message in (*found, *others) if message.person_id == visit.person.id}
    return [
        TranscriptEntry(
            message,
            await memories_used_by(database, visit, message) if message.id in influenced else (),
            set_aside=message.ref in held,
            scheduled=message.id in actions,
            actions=actions.get(message.id, ()),
            cut_short=message.id in unfinished,
            can_retry=last_asked.get(message.id, message.id) in own,
            in_thread=message.id in roots,
            thread_root=related.get(roots.get(message.id, 0)),
        )
        for message in found
    ]


async def scheduled_actions(
    core: Services, session: Session, found: Sequence[Message]
) -> dict[int, tuple[Action, ...]]:
    """Return the buttons of each reminder and digest among some messages, by its id."""
    actions = {}
    for message_id, sender in await scheduled_messages.senders(session, [m.id for m in found]):
        schedule = await schedules.get(session, sender)
        buttons = Answer("", actions=sent_actions(schedule) if schedule else ())
        actions[message_id] = renamed(buttons, core.settings.commands).actions
    return actions
