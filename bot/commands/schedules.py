"""`/wellkept remind`, `digest`, `schedules`, `snooze` and `cancel`."""

from dataclasses import replace

from bot.answers import Answer, Field, Form, Item
from bot.commands.declaration import PAGE, Parameter, Permission, command
from bot.commands.request import Request
from bot.memory.sharing import channel_words
from bot.operations.schedules import TEXT_LIMIT, Listed, Origin
from bot.schedules import wording
from bot.schedules.schedule import Schedule
from bot.schedules.times import MORE_WORDS
from bot.text.cleaning import counted

AT = Parameter("at", "When: 45m, friday 9:00 or 2027-03-09T14:30.", continues=MORE_WORDS)
EVERY = Parameter(
    "every", "How often: day, weekday, monday, 2 weeks, 4h or an RRULE.", continues=MORE_WORDS
)
ID = Parameter("id", "Its id, such as r12.", positional=True, required=True)
ASK_WHEN = "When should I remind you? Add a time, such as `at=45m` or `at=friday 9:00`."


@command(
    "/wellkept remind",
    "Remind you of something here, once or again and again.",
    Parameter(
        "text", "What to remind you of, or a message's link.", positional=True, limit=TEXT_LIMIT
    ),
    AT,
    EVERY,
    Parameter("message", "The link or id of a message to remind you of.", limit=500),
)
async def remind(request: Request) -> Answer:
    request.require_record()
    schedules, reader = request.operations.schedules, request.call.reader
    reference, text = request.message_and_text()
    origins = [await schedules.origin(request.actor, reader, reference)] if reference else []
    if not (request.text("at") or request.text("every")):
        return _form(request, text, reference)
    reminder = await schedules.remind(
        request.actor, text, request.text("at"), request.text("every"), origins + _typed(request)
    )
    return _receipt(request, reminder)


@command(
    "/wellkept digest",
    "Post a catch-up here on a schedule. In a channel, only admins can.",
    replace(EVERY, required=True),
    replace(AT, description="The time of day, or the first time. By default, 9:00."),
    Parameter("channel", "A channel's name, or all. By default this channel, and in a DM all."),
)
async def digest(request: Request) -> Answer:
    every, at, channel = (request.text(name) for name in ("every", "at", "channel"))
    added = await request.operations.schedules.digest(
        request.actor, every, at, channel, _typed(request)
    )
    return _receipt(request, added)


@command(
    "/wellkept schedules",
    "List your reminders and digests. Admins also see the channels' digests.",
    PAGE,
    permission=Permission.ALWAYS,
)
async def show(request: Request) -> Answer:
    def item(entry: Listed) -> Item:
        place = channel_words(entry.channel) if entry.channel else ""
        return wording.list_item(entry.schedule, request.visit.zone, place)

    if not (found := await request.operations.schedules.list(request.actor)):
        return Answer("You have no reminders or digests. Set one with `/wellkept remind`.")
    return request.paged(f"{counted(len(found), 'schedule')}.", found, item, "/wellkept schedules")


@command(
    "/wellkept snooze",
    "Send a reminder later, or once more.",
    ID,
    replace(
        AT,
        name="until",
        description="When: 45m or friday 9:00. By default, in an hour.",
        positional=True,
    ),
)
async def snooze(request: Request) -> Answer:
    until = request.text("until") or "1h"
    moved = await request.operations.schedules.snooze(request.actor, request.text("id"), until)
    return wording.receipt(moved, request.visit.zone)


@command("/wellkept cancel", "Cancel a reminder or a digest.", ID, permission=Permission.ALWAYS)
async def cancel(request: Request) -> Answer:
    schedules = request.operations.schedules
    return wording.cancelled(await schedules.cancel(request.actor, request.text("id")))


def _receipt(request: Request, added: Schedule) -> Answer:
    zone = request.visit.zone
    return wording.receipt(added, zone, wording.advice(added, zone, request.scene.place))


def _typed(request: Request) -> list[Origin]:
    """Return the message in which the command was typed, if it was."""
    post = request.call.post
    return [Origin(request.scene.channel.id, post.id, post.link, post.text)] if post else []


def _form(request: Request, text: str, reference: str) -> Answer:
    is_id = reference.replace(".", "").isalnum() and len(reference) <= 40
    fields = [
        Field("at", "When? Such as 45m or friday 9:00"),
        Field("text", "A note" if reference else "What about?", text, required=not reference),
        Field("every", "Repeat? Such as day or monday", required=False),
    ]
    if reference and not is_id:  # A link is too long for a form's command.
        fields.append(Field("message", "The message", reference))
    line = f"/wellkept remind message={reference}" if is_id else "/wellkept remind"
    return Answer(ASK_WHEN, form=Form("Remind me", line, tuple(fields)))


COMMANDS = (remind, digest, show, snooze, cancel)
