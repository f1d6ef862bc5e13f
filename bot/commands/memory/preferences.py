"""`/memory assist`, `pause`, `resume`, `timezone`, `link` and `settings`."""

from collections.abc import Sequence
from dataclasses import replace
from zoneinfo import available_timezones

from bot.answers import Action, Answer, Field, Form
from bot.commands.declaration import Parameter, Permission, command
from bot.commands.request import Request
from bot.memory.account_links import CODE_MINUTES

NO_NOTES = "Memory Assist needs a note. Save your first note with `/remember`."


async def zone_names(_request: Request, _typed: str) -> Sequence[str]:
    return sorted(available_timezones())


@command(
    "/memory assist",
    "Choose whether I use your matching notes when I reply.",
    Parameter("state", "On or off.", positional=True, choices=("on", "off")),
)
async def assist(request: Request) -> Answer:
    if not await _has_notes(request):
        return Answer(NO_NOTES)
    person = request.visit.person
    if state := request.text("state"):
        person = await request.operations.people.set_assist(request.actor, state == "on")
    if person.assist:
        return Answer("Memory Assist is on. I use the notes that match your message.")
    return Answer("Memory Assist is off. I don't add notes to your messages.")


@command("/memory pause", "Stop saving what you say.", permission=Permission.ALWAYS)
async def pause(request: Request) -> Answer:
    await request.operations.people.set_paused(request.actor, True)
    return Answer(
        "Your memory is paused everywhere. I still answer, but I save nothing you say. "
        "What I already know stays until you tell me to forget it.",
        actions=(Action("Resume", "/memory resume"),),
    )


@command("/memory resume", "Start saving what you say again.", permission=Permission.ALWAYS)
async def resume(request: Request) -> Answer:
    await request.operations.people.set_paused(request.actor, False)
    return Answer("Your memory is on again. What you said while paused was not saved.")


@command(
    "/memory timezone",
    "Set your time zone.",
    Parameter("zone", 'Such as Europe/Lisbon, or "default".', positional=True, suggest=zone_names),
)
async def timezone(request: Request) -> Answer:
    visit = request.visit
    if not (name := request.text("zone")):
        field = Field("zone", "Your time zone, such as Europe/Lisbon", str(visit.zone))
        text = f"Your time zone is {visit.zone}. To change it: `/memory timezone ZONE`"
        return Answer(text, form=Form("Time zone", "/memory timezone", (field,)))
    person = await request.operations.people.set_time_zone(request.actor, name)
    now = request.operations.clock().astimezone(replace(visit, person=person).zone)
    return Answer(f"Your time zone is now {now.tzinfo}, where it is {now:%H:%M}.")


@command(
    "/memory link",
    "Link your Discord and Slack accounts with a one-time code.",
    Parameter("code", "The code from the other platform.", positional=True, limit=40),
)
async def link(request: Request) -> Answer:
    code = await request.operations.people.link_accounts(request.actor, request.text("code"))
    if not code:
        return Answer("Linked. Your DMs on both platforms now share what I know about you.")
    return Answer(
        f"On the other platform, use `/memory link {code}` within {CODE_MINUTES} minutes. "
        "Keep the code secret. Anyone who enters it gets your memory."
    )


@command("/memory settings", "See and change your settings.", permission=Permission.ALWAYS)
async def settings(request: Request) -> Answer:
    person, has_notes = request.visit.person, await _has_notes(request)
    state, other = ("on", "off") if person.assist else ("off", "on")
    lines = [
        f"- Your memory is **{'paused' if person.paused else 'on'}**.",
        f"- Memory Assist is **{state}**." if has_notes else f"- {NO_NOTES}",
        f"- Your time zone is **{request.visit.zone}**.",
    ]
    actions = [
        Action("Resume", "/memory resume") if person.paused else Action("Pause", "/memory pause"),
        *([Action(f"Turn Assist {other}", f"/memory assist {other}")] if has_notes else []),
        Action("Time zone", "/memory timezone"),
        Action("Export", "/memory export"),
        Action("Erase everything", "/memory erase", danger=True),
    ]
    return Answer("\n".join(lines), actions=tuple(actions))


async def _has_notes(request: Request) -> bool:
    return bool(await request.operations.memories.notes(request.actor, 1))


COMMANDS = (assist, pause, resume, timezone, link, settings)
