"""`/wellkept learn`."""

from bot.answers import Action, Answer
from bot.commands.declaration import Parameter, Permission, ValueType, command
from bot.commands.request import Request
from bot.errors import InputError
from bot.operations.learning import DEFAULT_DAYS, MOST_DAYS, Plan, Progress
from bot.store.history_reads import State
from bot.text.cleaning import counted, excerpt

CHANNELS_SHOWN = 15
STOP = Action("Stop", "/wellkept learn stop=on", danger=True)
REFRESH = Action("Show progress", "/wellkept learn", replaces=True)


@command(
    "/wellkept learn",
    "Read and keep past messages, or show how far I have got.",
    Parameter("confirm", 'Type "confirm" to start.', positional=True, choices=("confirm",)),
    Parameter("days", f'How many days back, or "all". The default is {DEFAULT_DAYS}.'),
    Parameter("channels", "This channel, or all public ones.", choices=("here", "public")),
    Parameter("summarise", "Also write summaries, which uses the model.", ValueType.SWITCH),
    Parameter("stop", "Stop reading. What I have read is kept.", ValueType.SWITCH),
    permission=Permission.ADMIN,
)
async def learn(request: Request) -> Answer:
    learning, actor = request.operations.learning, request.actor
    if request.switch("stop"):
        return _stopped(await learning.stop(actor, here=request.text("channels") == "here"))
    progress = [] if request.values else await learning.progress(actor)
    if any(entry.is_running for entry in progress):
        return Answer(_report(request, progress), actions=(REFRESH, STOP))
    if any(entry.channel.id == request.scene.channel.id for entry in progress):
        again = "To read more, use `/wellkept learn days=all` or `/wellkept learn channels=public`."
        return Answer(f"{_report(request, progress)}\n\n{again}")
    plan = await learning.plan(
        actor,
        _days(request.text("days", str(DEFAULT_DAYS))),
        here=request.text("channels") != "public",
        summarise=request.switch("summarise"),
    )
    if not plan.places:
        raise InputError("There is no public channel that I can read. Add me to one first.")
    cost = await learning.cost(actor, plan)
    if not request.text("confirm"):
        return _offer(plan, cost, _report(request, progress))
    await learning.start(actor, plan)
    text = f"I am reading {_extent(plan)}. {cost} `/wellkept learn` shows how far I have got."
    return Answer(text, actions=(REFRESH, STOP))


def _days(text: str) -> int | None:
    if text.lower() == "all":
        return None
    if not (text.isdecimal() and 1 <= int(text) <= MOST_DAYS):
        raise InputError(f'The days must be a number from 1 to {MOST_DAYS:,}, or "all".')
    return int(text)


def _stopped(count: int) -> Answer:
    if not count:
        return Answer("I am not reading any past messages.")
    return Answer(
        f"I stopped reading {counted(count, 'channel')}. I keep what I have read, and new "
        "messages too. If you start again, I continue where I stopped. To stop keeping new "
        "messages, use `/wellkept channel mentions`."
    )


def _offer(plan: Plan, cost: str, report: str) -> Answer:
    line = f"/wellkept learn confirm days={plan.days or 'all'}"
    if not plan.here:
        line += " channels=public"
    if plan.summarise:
        line += " summarise=on"
    text = (
        f"I would read {_extent(plan)}, with threads. I would tell the people there, and keep "
        "every new message from then on. I skip people who paused or erased their memory. "
        f"{cost} To start, use `{line}`."
    )
    actions = [Action("Start", line)]
    if plan.here:
        actions.append(Action("All public channels", "/wellkept learn channels=public"))
    return Answer(f"{report}\n\n{text}".strip(), actions=tuple(actions))


def _extent(plan: Plan) -> str:
    period = f"the last {counted(plan.days, 'day')}" if plan.days else "the whole history"
    if plan.here:
        return f"{period} of this channel"
    names = [f"#{excerpt(place.channel_name)}" for place in plan.places[:CHANNELS_SHOWN]]
    more = ", …" if len(plan.places) > CHANNELS_SHOWN else ""
    return f"{period} of {counted(len(plan.places), 'public channel')} ({', '.join(names)}{more})"


def _report(request: Request, progress: list[Progress]) -> str:
    if not progress:
        return ""
    done = sum(entry.read.state is State.DONE for entry in progress)
    added = counted(sum(entry.read.added for entry in progress), "message")
    lines = [f"**Learned {done} of {counted(len(progress), 'channel')}**, and kept {added}."]
    # Problems first, and finished channels last.
    ordered = sorted(progress, key=lambda entry: (not entry.read.error, entry.percent == 100))
    lines += [_line(request, entry) for entry in ordered[:CHANNELS_SHOWN]]
    return "\n".join(lines)


def _line(request: Request, entry: Progress) -> str:
    read = entry.read
    line = f"- #{excerpt(entry.channel.name)}: {entry.percent}%, {counted(read.added, 'message')}"
    if read.state is State.DONE:
        return f"{line}. Done."
    if read.thread:
        line += f", {counted(read.threads_left, 'thread')} to go"
    elif read.reached_at < read.end_at:
        line += f", back to {request.day(read.reached_at)}"
    if read.state is State.STOPPED:
        return f"{line}. Stopped. {read.error}".strip()
    return f"{line}. {read.error} I will try again." if read.error else f"{line}."
