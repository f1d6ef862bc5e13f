"""What forgetting does to reminders and digests.

A schedule goes with the post that it came from, and with its owner. Otherwise a reminder loses
only the sentences that say what its owner forgot. A shared word is not enough for that.
"""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from bot.audience import Audience
from bot.memory.cascade import DeletionCascade, Item, distinctive_words
from bot.memory.deletion import Deletion
from bot.records import Kind
from bot.schedules.schedule import Schedule, ScheduleKind
from bot.store import scheduled_messages, schedules
from bot.store.database import Session
from bot.text.tracing import CUT_MARK, Edit, Words, cut, matching, notable_words, word_forms

_OWN_WORDS = (Kind.FACT, Kind.MESSAGE, Kind.NOTE)


async def forget_schedules(deletion: Deletion, doomed: Collection[Schedule]) -> None:
    """Delete schedules, and the reminders that they have left in a project's chats."""
    reminders = [schedule.id for schedule in doomed if schedule.kind is ScheduleKind.REMINDER]
    deletion.cascade.delete(await scheduled_messages.sent_by(deletion.session, reminders))
    await deletion.delete_schedules(doomed)


async def cut_from_reminders(
    deletion: Deletion, person_id: int, items: Sequence[Item], within: Audience | None
) -> None:
    """Take forgotten items out of their owner's reminders. One with nothing left is deleted."""
    for reminder, text in await reminder_cuts(
        deletion.cascade, deletion.session, person_id, items, within
    ):
        if text:
            await _rewrite(deletion, reminder, text)
        else:
            await deletion.delete_schedules([reminder])


async def reminder_cuts(
    plan: DeletionCascade,
    session: Session,
    person_id: int,
    items: Sequence[Item],
    within: Audience | None,
) -> list[tuple[Schedule, str]]:
    """Return the reminders that repeat forgotten items, each with what is left of its text."""
    owned = await schedules.owned_by(session, person_id, within)
    reminders = [schedule for schedule in owned if schedule.kind is ScheduleKind.REMINDER]
    if not reminders:
        return []
    # A fact's earlier values go with it, and so do the facts of a forgotten message.
    doomed = plan.doomed.values()
    facts = [item for item in doomed if item.ref.kind is Kind.FACT and item.person_id == person_id]
    own_words = [item for item in (*items, *facts) if item.ref.kind in _OWN_WORDS]
    return await asyncio.to_thread(_cuts, reminders, own_words)


async def follow_edit(deletion: Deletion, channel_id: int, post_id: str, text: str) -> None:
    """Cut what an edit took out of a post from its reminders. They still link to the post."""
    for schedule, taken in await schedules.from_posts(deletion.session, channel_id, [post_id]):
        own = matching(taken, word_forms(schedule.text))
        removed = own & Edit.between(schedule.text, text).removed
        await _rewrite(deletion, schedule, cut(schedule.text, removed))


def _cuts(reminders: Sequence[Schedule], items: Sequence[Item]) -> list[tuple[Schedule, str]]:
    said = [(item.ref.kind, distinctive_words(item)) for item in items]
    texts = ((old, cut(old.text, _repeated(old.text, said))) for old in reminders)
    return [
        (old, text if text.replace(CUT_MARK, "").strip() else "")
        for old, text in texts
        if text != old.text
    ]


def _repeated(text: str, forgotten: Iterable[tuple[Kind, Words]]) -> Words:
    """Return the words by which a reminder's text repeats any of these items."""
    forms, notable, found = word_forms(text), notable_words(text), set[str]()
    for kind, words in forgotten:
        shared = words & forms
        has_code = any(map(_is_code, shared))
        # One plain word can be all of a fact or a note. In a message it is only a topic.
        is_telling = len(shared) > 1 or has_code or kind is not Kind.MESSAGE
        holds_item = shared == words and is_telling
        is_part_of_item = len(shared) > 1 and (has_code or notable <= words)
        if holds_item or (is_part_of_item and kind is not Kind.FACT):
            found |= shared
    return frozenset(found)


def _is_code(word: str) -> bool:
    """Tell a number such as a PIN or a phone number from an hour or a count."""
    return len(word) > 3 and any(map(str.isdecimal, word))


async def _rewrite(deletion: Deletion, reminder: Schedule, text: str) -> None:
    if text != reminder.text:
        await schedules.save(deletion.session, replace(reminder, text=text))
        deletion.forgotten.cut_reminders += 1
        gone = word_forms(reminder.text) - word_forms(text)
        for _, reply, source in await schedules.echoes_of(deletion.session, reminder):
            if not source.restates:
                deletion.cascade.cut(reply, matching(source.fingerprint, gone))
