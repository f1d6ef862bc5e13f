"""Tells a person what forgetting did, whether they used a command or plain words."""

from collections.abc import Sequence

from bot.answers import COMMAND_LINE_LIMIT, Action, Answer, Item
from bot.memory.deletion import Forgotten, counts_of, kind_name
from bot.operations.forget import confirmation_count
from bot.records import Memory, Message
from bot.sanitize import FILE_NAMES
from bot.schedules.schedule import Schedule
from bot.text.cleaning import counted, excerpt

NOT_DELETED = "I can't delete the original messages in this chat, or the host's backups."
SET_ASIDE_SHOWN = 5
FOUND_SHOWN = 5


def what_happened(forgotten: Forgotten) -> str:
    """Give the counts of what was deleted, cut and set aside."""
    sentences = [f"Forgot {forgotten}."]
    if forgotten.cut:
        sentences.append(f"I cut the sentences that repeated it from {counts_of(forgotten.cut)}.")
    if forgotten.cut_reminders:
        sentences.append(f"I cut it from {counted(forgotten.cut_reminders, 'reminder')}.")
    if held := len(forgotten.set_aside):
        them = "it" if held == 1 else "them"
        sentences.append(f"I set aside {counted(held, 'message')} that may say the same.")
        sentences.append(f"I still have {them}, but I won't use {them}.")
    return " ".join(sentences)


def what_would_happen(plan: Forgotten) -> str:
    """Give the counts of what would be deleted, cut and set aside."""
    return f"In all I would {planned_steps(plan)}."


def planned_steps(plan: Forgotten) -> str:
    """Describe a plan, as in "delete 1 fact, and set aside 2 messages"."""
    steps = [f"delete {plan}"]
    if plan.cut:
        steps.append(f"cut sentences from {counts_of(plan.cut)}")
    if plan.set_aside:
        steps.append(f"set aside {counted(len(plan.set_aside), 'message')}")
    return ", and ".join(steps)


def receipt(forgotten: Forgotten, remark: str = "", actions: tuple[Action, ...] = ()) -> Answer:
    if not forgotten:
        return Answer("Nothing to forget.")
    text, held = f"{what_happened(forgotten)} {NOT_DELETED} {remark}".strip(), forgotten.set_aside
    if len(held) > SET_ASIDE_SHOWN:
        text += " `/memory aside` lists all that is set aside."
    if len(held) > 1:
        actions += set_aside_actions(f"g{forgotten.group_id}", len(held))
    return Answer(text, tuple(map(set_aside_item, held[-SET_ASIDE_SHOWN:])), actions)


def set_aside_item(message: Message) -> Item:
    text = f"`{message.ref}` Set aside: {excerpt(message.text)}"
    return Item(str(message.ref), text, set_aside_actions(str(message.ref), 1))


def set_aside_actions(what: str, count: int) -> tuple[Action, ...]:
    them = "it" if count == 1 else f"all {count:,}"
    return (
        Action(f"Use {them} again", f"/memory aside release {what}"),
        Action(f"Delete {them}", f"/memory aside delete {what}", danger=True),
    )


def confirmation(
    what: str,
    found: Sequence[Message | Memory],
    listed: Sequence[Message | Memory],
    plan: Forgotten,
    *,
    here: bool,
    reminders: Sequence[Schedule] = (),
) -> Answer:
    """Ask once before forgetting. The button holds the ids or the count, so it fits only these."""
    line = forget_line(" ".join(str(item.ref) for item in (*found, *reminders)))
    # Naming a message by its id would also delete its documents, which words never do.
    has_files = any(isinstance(item, Message) and FILE_NAMES.search(item.text) for item in found)
    if len(line) > COMMAND_LINE_LIMIT or has_files:
        count = confirmation_count(found, reminders)
        line = f"{forget_line(what)} all=yes{' here=yes' * here} confirm={count}"
    total = len(listed) + len(reminders)
    things = counted(total, "thing")
    text = f'I found {things} of yours for "{excerpt(what, 60)}". '
    if plan:
        text += f"{what_would_happen(plan)} "
    text += "Nothing is forgotten until you confirm."
    if total > FOUND_SHOWN:
        text += f" Here are the first {FOUND_SHOWN}."
    items = (*map(reminder_item, reminders), *map(_found_item, listed[:FOUND_SHOWN]))[:FOUND_SHOWN]
    if len(line) > COMMAND_LINE_LIMIT:
        return Answer(f"{text} To go ahead: `{line.replace('`', '')}`", items)
    return Answer(text, items, (Action(f"Forget {things}", line, danger=True),))


def reminder_item(reminder: Schedule) -> Item:
    """Return a reminder's line in a list of things to forget."""
    return Item(reminder.ref, f"`{reminder.ref}` {reminder.kind.title()}: {excerpt(reminder.text)}")


def _found_item(item: Message | Memory) -> Item:
    title = f" ({excerpt(item.title)})" if isinstance(item, Memory) and item.title else ""
    return Item(
        str(item.ref), f"`{item.ref}` {kind_name(item).title()}{title}: {excerpt(item.text)}"
    )


def forget_line(what: str) -> str:
    """Return the command for some words, which cannot smuggle in another argument."""
    return f"/memory forget {' '.join(what.replace('=', ' ').split())}"
