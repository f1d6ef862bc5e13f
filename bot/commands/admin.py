"""`/wellkept channel`, `space`, `model` and `usage`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.answers import Action, Answer
from bot.commands.declaration import PAGE, Parameter, Permission, ValueType, command
from bot.commands.memory.listing import Lister, shared_counts
from bot.commands.memory.preferences import zone_names
from bot.commands.persona import persona_names
from bot.commands.request import Request
from bot.errors import InputError
from bot.events import Platform
from bot.monitoring.usage import DAYS, Totals
from bot.operations.spaces import MODE_WORDS, mode_notice, modes_in, must_announce
from bot.records import Mode
from bot.text.cleaning import counted, excerpt

ADMIN = Permission.ADMIN
LONGEST_IDLE = 30 * 86_400

_UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_DURATION = re.compile(r"(\d{1,7})\s*(?:([dhms])[a-z]*)?")


@command(
    "/wellkept channel",
    "Set what I do in this channel.",
    Parameter("mode", "When I answer and what I save.", positional=True, choices=tuple(Mode)),
    Parameter("idle", 'Silence that ends a conversation, like 45m, or "default".'),
    Parameter("persona", 'The persona to use here, or "default".', suggest=persona_names),
    Parameter("threads", "On Slack, answer in a thread under each message.", ValueType.SWITCH),
    permission=ADMIN,
)
async def channel(request: Request) -> Answer:
    before = request.scene.channel
    mode, idle = Mode(request.text("mode", before.mode)), request.text("idle")
    persona = request.text("persona", before.persona)
    announces = "mode" in request.values and must_announce(mode, before, request.scene.space)
    changed = replace(
        before,
        mode=mode,
        unannounced=before.unannounced and not announces,
        idle_seconds=_seconds(idle) if idle else before.idle_seconds,
        persona="" if persona == "default" else persona,
        flat=not request.switch("threads", not before.flat),
    )
    scene = await request.operations.spaces.configure_channel(request.scene, changed)
    text = (
        f"Mode: **{mode}**. {MODE_WORDS[mode]} A conversation ends after "
        f"{_duration(scene.idle_seconds)} idle. The persona is **{excerpt(scene.persona)}**."
    )
    others = (other for other in modes_in(scene.space) if other is not mode and not request.values)
    return Answer(
        text,
        actions=tuple(Action(other.title(), f"/wellkept channel {other}") for other in others),
        announcement=mode_notice(mode) if announces else "",
    )


def _seconds(text: str) -> int | None:
    if text.lower() == "default":
        return None
    found = _DURATION.fullmatch(text.lower())
    seconds = int(found[1]) * _UNITS[found[2] or "m"] if found else 0
    if not 1 <= seconds <= LONGEST_IDLE:
        raise InputError("The idle time must be from 1s to 30d, such as 90s, 45m or 9h.")
    return seconds


def _duration(seconds: int) -> str:
    names = zip(("day", "hour", "minute", "second"), _UNITS.values(), strict=True)
    return next(counted(seconds // size, name) for name, size in names if seconds % size == 0)


@command(
    "/wellkept space",
    "Set the time zone, who can share notes, and on Discord the role of full members.",
    Parameter("timezone", "For people who have not set their own.", suggest=zone_names),
    Parameter("member_role", 'Channels that this role can read count as public; or "none".'),
    Parameter("sharing", 'Who can share with everyone: "everyone", "admins" or a role.'),
    permission=ADMIN,
)
async def space(request: Request) -> Answer:
    zone, role = request.text("timezone"), next(iter(request.ids("member_role")), "")
    sharing = next(iter(request.ids("sharing")), "")
    changed = await request.operations.spaces.configure(request.scene.space, zone, role, sharing)
    text = f"The time zone here is **{changed.zone or request.scene.settings.chat.timezone}**."
    if changed.platform is Platform.DISCORD:
        who = f"the role `{changed.member_role}`" if changed.member_role else "everyone"
        text += f" A channel counts as public if {who} can read it."
    if changed.sharing:
        role = "" if changed.sharing == "admins" else f" and the role `{changed.sharing}`"
        text += f" Only admins{role} can share notes and documents with everyone."
    return Answer(text)


@command(
    "/wellkept shared",
    "List the notes and documents that members have shared with everyone, and decisions.",
    PAGE,
    permission=ADMIN,
)
async def shared(request: Request) -> Answer:
    notes = await request.operations.moderation.shared(request.actor)
    if not notes:
        return Answer("Nobody has shared a note or document that can be used in this channel.")
    lister = await Lister.of(request, notes)
    text = f"{shared_counts(notes)}. To remove one: `/memory forget ID`"
    return request.paged(text, notes, lister.item, "/wellkept shared")


async def model_names(request: Request, _typed: str = "") -> Sequence[str]:
    return ["default", *request.operations.host.models.choices]


@command(
    "/wellkept model",
    "Pick the model that replies here.",
    Parameter("name", "A model that the host set up.", positional=True, suggest=model_names),
    permission=ADMIN,
)
async def model(request: Request) -> Answer:
    space, names = request.scene.space, await model_names(request)
    if name := request.text("name"):
        space = await request.operations.spaces.use_model(space, "" if name == "default" else name)
    traits = request.operations.host.models.replying(space.model).traits
    text = f"Replies here come from **{excerpt(traits.name)}**, on {excerpt(traits.provider)}."
    if len(names) == 1:
        return Answer(f"{text} The host can offer more under `models.choices`.")
    others = [name for name in names if name != (space.model or "default") and len(name) < 60][:20]
    return Answer(text, actions=tuple(Action(name, f"/wellkept model {name}") for name in others))


@command("/wellkept usage", "Show tokens, cache hits and cost here.", permission=ADMIN)
async def usage(request: Request) -> Answer:
    host = request.operations.host
    report = await host.usage(request.scene.space.id)
    today = report.by_day[max(report.by_day)]
    cap = request.scene.settings.limits.space_daily_dollars
    lines = [
        f"**Today** (UTC{'' if cap is None else f', capped at ${cap:,.2f}'}): {_describe(today)}",
        f"**Last {DAYS} days**: {_describe(report.whole)}",
        *(f"- {excerpt(name)}: {_describe(totals)}" for name, totals in report.by_model.items()),
    ]
    if jobs := await host.failed_jobs():
        failed = counted(len(jobs), "background job")
        lines.append(f"\nFailing: {failed}. The host can see why with `wellkept doctor`.")
    return Answer("\n".join(lines))


def _describe(totals: Totals) -> str:
    cached = totals.tokens_cached / (totals.tokens_in or 1)
    cost = f"${totals.cost:,.4f}"
    if totals.unpriced:
        cost = f"at least {cost}" if totals.cost else "no price set"
    return (
        f"{cost} for {counted(totals.requests, 'request')}, "
        f"{totals.tokens_in:,} tokens in ({cached:.0%} from the cache) "
        f"and {totals.tokens_out:,} out"
    )


COMMANDS = (channel, space, shared, model, usage)
