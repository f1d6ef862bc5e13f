"""What people read about a schedule: its receipt, its line in a list, and the reminder itself."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from bot.answers import Action, Answer, Item
from bot.events import Place, Visibility
from bot.schedules.rules import described
from bot.schedules.schedule import Schedule, ScheduleKind, State
from bot.schedules.times import shown_time
from bot.text.cleaning import counted, escape_markdown, excerpt

LATE = timedelta(minutes=2)
CHANNEL_DELETED = "Its channel or thread was deleted."
OPENED = "This channel's readers have changed since it was set, so I did not post its text."


def when(schedule: Schedule, zone: ZoneInfo) -> str:
    """Say when it is next sent and how it repeats, in Markdown."""
    text = escape_markdown(shown_time(schedule.due_at, zone))
    return f"{text}, then {described(schedule.timing.rule)}" if schedule.timing.rule else text


def receipt(schedule: Schedule, zone: ZoneInfo, remark: str = "") -> Answer:
    """Show a new or moved schedule back, with a button that cancels it."""
    if schedule.kind is ScheduleKind.REMINDER:
        text = f"I'll remind you on **{when(schedule, zone)}**: {_subject(schedule)}"
    else:
        text = f"I'll post a digest of {_subject(schedule)} on **{when(schedule, zone)}**."
    lines = [text, f"Its id is `{schedule.ref}`. {remark}".strip()]
    return Answer("\n".join(lines), actions=(cancel_action(schedule),))


def advice(schedule: Schedule, zone: ZoneInfo, place: Place) -> str:
    """Say what somebody who has just set a schedule may not expect."""
    sentences = []
    if schedule.kind is ScheduleKind.DIGEST:
        sentences.append("If nothing is new, I post nothing.")
        if place.is_spaceless:
            sentences.append(
                "I can't read a server from a DM, but an admin can set a digest there."
            )
    elif place.space.platform.has_dms and place.visibility is not Visibility.DM:
        sentences.append("I'll post it here, where others can read it.")
    if zone.key == "UTC":
        sentences.append("If your time zone is not UTC, set it with `/memory timezone`.")
        if not schedule.follows_owner:
            sentences.append(f"That won't move this {schedule.kind}.")
    return " ".join(sentences)


def cancelled(schedule: Schedule) -> Answer:
    """Confirm a cancellation, without repeating the text."""
    return Answer(f"Cancelled the {schedule.kind} `{schedule.ref}`.")


def list_item(schedule: Schedule, zone: ZoneInfo, place: str = "") -> Item:
    """Return a schedule's line. `place` is Markdown that says where it is sent."""
    if schedule.state is State.WAITING:
        status = f"Next: {when(schedule, zone)}"
    else:
        due = escape_markdown(shown_time(schedule.due_at, zone))
        status = f"**{schedule.state.title()}.** It was due on {due}"
    text = f"`{schedule.ref}` {schedule.kind.title()}: {_subject(schedule)}\n{status}"
    text += f"{f', in {place}' if place else ''}. {schedule.problem}".rstrip()
    actions = [cancel_action(schedule)]
    if schedule.state is State.STOPPED and schedule.channel_id:
        actions.insert(0, Action("Try again", f"/wellkept snooze {schedule.ref} until=1s"))
    return Item(schedule.ref, text, tuple(actions))


def reminder(schedule: Schedule, now: datetime, missed: int, *, with_text: bool) -> Answer:
    """Return the message that reminds. `missed` counts the times that have come due."""
    words = escape_markdown(schedule.text) or ("" if schedule.link else "(no text)")
    back = f"[Go to the message](<{schedule.link}>)" if schedule.link else ""
    lines = [f"**Reminder:** {words} {back}".rstrip()]
    if not with_text:
        lines = [f"**Reminder** `{schedule.ref}` is due. {OPENED} See `/wellkept schedules`."]
    lines += _lateness(schedule, now, missed)
    return Answer("\n".join(lines), actions=sent_actions(schedule))


def digest(schedule: Schedule, now: datetime, missed: int, parts: Sequence[str]) -> Answer:
    """Return the message of a digest, given its paragraphs."""
    since = escape_markdown(shown_time(schedule.covered_to.replace(second=0), schedule.timing.zone))
    heading = [f"**Digest** of {_subject(schedule)} since {since}"]
    heading += _lateness(schedule, now, missed)
    return Answer("\n\n".join(["\n".join(heading), *parts]), actions=sent_actions(schedule))


def sent_actions(schedule: Schedule) -> tuple[Action, ...]:
    """Return the buttons under a message that a schedule has sent. There is always one."""
    if schedule.kind is ScheduleKind.DIGEST:
        return (cancel_action(schedule, "Stop this digest"),)
    snoozes = (
        Action(f"Snooze {label}", f"/wellkept snooze {schedule.ref} until={delay}")
        for label, delay in (("10 minutes", "10m"), ("1 hour", "1h"), ("1 day", "1d"))
    )
    stop = [cancel_action(schedule, "Stop repeating")] if schedule.timing.rule else []
    return (*snoozes, *stop)


def cancel_action(schedule: Schedule, label: str = "Cancel") -> Action:
    """Return a button that cancels a schedule."""
    return Action(label, f"/wellkept cancel {schedule.ref}", danger=True)


def _subject(schedule: Schedule) -> str:
    if schedule.text:
        return excerpt(schedule.text, 300)
    return f"[this message](<{schedule.link}>)" if schedule.link else "(no text)"


def _lateness(schedule: Schedule, now: datetime, missed: int) -> list[str]:
    if now - schedule.due_at < LATE:
        return []
    due = escape_markdown(shown_time(schedule.due_at, schedule.timing.zone))
    repeats = f" I also missed {counted(missed - 1, 'later repeat')}." if missed > 1 else ""
    return [f"Sorry, this is late. It was due on {due}.{repeats}"]
