"""`/wellkept catchup`."""

from datetime import datetime, timedelta

from bot.answers import Answer
from bot.chat.notices import failure_notice
from bot.commands.declaration import Parameter, command
from bot.commands.request import Request
from bot.llm.model import ModelCutOffError, ModelError
from bot.operations.catch_up import CatchUp
from bot.operations.reading import Where
from bot.operations.unstored_history import labels
from bot.text.cleaning import counted, one_line


@command(
    "/wellkept catchup",
    "Get a private summary of what you missed, with links.",
    Parameter("since", "A date, a weekday or 3d. By default, since you last wrote here."),
    Parameter("until", "A date, a weekday or 3d. By default, until now."),
    Parameter("channel", "A channel's name, or all. By default, this channel or thread."),
)
async def catch_up(request: Request) -> Answer:
    where = Where(request.text("channel"), since=request.text("since"), until=request.text("until"))
    try:
        found = await request.operations.catch_up.summarise(
            request.actor, where, request.call.reader
        )
    except ModelCutOffError:
        return Answer("The summary was cut off. Try one channel, or a shorter period.", failed=True)
    except ModelError as error:
        return failure_notice(error, request.scene, kept=False)
    parts = [_heading(request, found), *found.gaps]
    if found.left_out_before:
        parts.append(_left_out(request, found, found.left_out_before))
    if request.scene.place.is_spaceless:
        parts.append("I can't read a server's channels from a DM. Use this command in the server.")
    # The summary comes last, so that no markup that it leaves open can hide the notes.
    return Answer("\n\n".join(filter(None, [*parts, found.summary])))


def _heading(request: Request, found: CatchUp) -> str:
    place = "this thread" if found.thread else labels(found.channels)
    start, end = (_shown(request, at) for at in (found.period.start, found.period.end))
    reason = ", when you last wrote here," if found.since_last_message else ""
    period = f"from {start}{reason} to {end} ({request.visit.zone})"
    if found.count:
        return f"I read {counted(found.count, 'message')} in {place}, {period}."
    further = "To look further back, add a time such as `since=14d`."
    return f"I found no new messages in {place}, {period}. {further}"


def _left_out(request: Request, found: CatchUp, before: datetime) -> str:
    # A command takes whole seconds, so round up: a message is better read twice than never.
    start, end = (
        moment.astimezone(request.visit.zone).isoformat(timespec="seconds")
        for moment in (found.period.start, before + timedelta(seconds=1))
    )
    line = f"/wellkept catchup since={start} until={end}"
    if name := one_line(request.text("channel")).replace("`", "").replace('"', '\\"'):
        line += f' channel="{name}"'
    return (
        f"That is too much for one summary, so I left out everything before "
        f"{_shown(request, before)}. To get that part, use `{line}`"
    )


def _shown(request: Request, moment: datetime) -> str:
    return f"{moment.astimezone(request.visit.zone):%a %Y-%m-%d %H:%M}"
