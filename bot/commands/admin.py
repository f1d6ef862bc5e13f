"""`/wellkept channel`, `space`, `model` and `usage`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.answers import Action, Answer
from bot.chat.notices import MODE_WORDS, mode_notice, must_announce
from bot.clock import zone_named
from bot.commands.declaration import Parameter, Permission, ValueType, command
from bot.commands.memory.preferences import zone_names
from bot.commands.persona import known_persona, persona_names
from bot.commands.request import Request
from bot.errors import InputError
from bot.events import Platform
from bot.monitoring.usage import DAYS, Totals, usage_of
from bot.records import Mode
from bot.text.cleaning import counted, excerpt, listed

ADMIN = Permission.ADMIN
LONGEST_IDLE = 30 * 86_400
PROJECT_MODES = (Mode.MENTIONS, Mode.STORY)

_UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_DURATION = re.compile(r"(\d{1,7})\s*(?:([dhms])[a-z]*)?")


@command(
    "/wellkept channel",
    "Set what I do in this channel.",
    Parameter("mode", "When I answer, and what I keep.", positional=True, choices=tuple(Mode)),
    Parameter("idle", 'When a conversation ends: such as 45m or 9h, or "default".'),
    Parameter("persona", 'The persona to use here, or "default".', suggest=persona_names),
    Parameter("threads", "On Slack, answer in a thread under each message.", ValueType.SWITCH),
    permission=ADMIN,
)
async def channel(request: Request) -> Answer:
    before = request.scene.channel
    mode, idle = Mode(request.text("mode", before.mode)), request.text("idle")
    modes = tuple(Mode) if request.scene.space.platform.has_dms else PROJECT_MODES
    if "mode" in request.values and mode not in modes:
        raise InputError("In a project I answer every message. The mode is mentions or story.")
    announces = "mode" in request.values and must_announce(mode, before, request.scene.space)
    changed = replace(
        before,
        mode=mode,
        unannounced=before.unannounced and not announces,
        idle_seconds=_seconds(idle) if idle else before.idle_seconds,
        persona=await _persona(request) if "persona" in request.values else before.persona,
        flat=not request.switch("threads", not before.flat),
    )
    if changed != before:
        await request.core.directory.configure_channel(changed)
    scene = replace(request.scene, channel=changed)
    text = (
        f"Mode: **{mode}**. {MODE_WORDS[mode]} A conversation ends after "
        f"{_duration(scene.idle_seconds)} idle. The persona is **{excerpt(scene.persona)}**."
    )
    others = (other for other in modes if other is not mode and not request.values)
    return Answer(
        text,
        actions=tuple(Action(other.title(), f"/wellkept channel {other}") for other in others),
        announcement=mode_notice(mode) if announces else "",
    )


async def _persona(request: Request) -> str:
    name = request.text("persona")
    return "" if name in ("", "default") else await known_persona(request, name)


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
    "Set the time zone here, and on Discord the role of full members.",
    Parameter("timezone", "For people who have not set their own.", suggest=zone_names),
    Parameter("member_role", 'Channels that this role can read count as public; or "none".'),
    permission=ADMIN,
)
async def space(request: Request) -> Answer:
    changed = request.scene.space
    if zone := request.text("timezone"):
        changed = replace(changed, zone="" if zone.lower() == "default" else zone_named(zone))
    if roles := request.ids("member_role"):
        if changed.platform is not Platform.DISCORD or not (
            roles[0].isdecimal() or roles == ["none"]
        ):
            raise InputError('On Discord, give the member role as a mention or an id, or "none".')
        changed = replace(changed, member_role="" if roles == ["none"] else roles[0])
    await request.core.directory.configure_space(changed)
    text = f"The time zone here is **{changed.zone or request.core.settings.chat.timezone}**."
    if changed.platform is Platform.DISCORD:
        who = f"the role `{changed.member_role}`" if changed.member_role else "everyone"
        text += f" A channel counts as public if {who} can read it."
    return Answer(text)


async def model_names(request: Request, _typed: str = "") -> Sequence[str]:
    return ["default", *request.core.models.choices]


@command(
    "/wellkept model",
    "Pick the model that replies here.",
    Parameter(
        "name", "One of those that the host configured.", positional=True, suggest=model_names
    ),
    permission=ADMIN,
)
async def model(request: Request) -> Answer:
    scene, names = request.scene, await model_names(request)
    if name := request.text("name"):
        if name not in names:
            raise InputError(f'There is no model named "{name}". There are: {listed([*names])}.')
        scene = replace(scene, space=replace(scene.space, model="" if name == "default" else name))
        await request.core.directory.configure_space(scene.space)
    traits = request.core.turns.model_for(scene).traits
    text = f"Replies here come from **{excerpt(traits.name)}**, on {excerpt(traits.provider)}."
    if len(names) == 1:
        return Answer(f"{text} The host can offer more under `models.choices`.")
    others = [one for one in names if one != (scene.space.model or "default") and len(one) < 60]
    return Answer(text, actions=tuple(Action(one, f"/wellkept model {one}") for one in others[:20]))


@command("/wellkept usage", "Tokens, cache hits and cost here.", permission=ADMIN)
async def usage(request: Request) -> Answer:
    core = request.core
    report = await usage_of(core, request.scene.space.id)
    today = report.by_day[max(report.by_day)]
    cap = core.settings.limits.space_daily_dollars
    lines = [
        f"**Today** (UTC{'' if cap is None else f', capped at ${cap:,.2f}'}): {_in_words(today)}",
        f"**Last {DAYS} days**: {_in_words(report.whole)}",
        *(f"- {excerpt(name)}: {_in_words(totals)}" for name, totals in report.by_model.items()),
    ]
    if troubles := await core.worker.troubles():
        failed = counted(len(troubles), "background job")
        lines.append(f"\nFailing: {failed}. The host can see why with `wellkept doctor`.")
    return Answer("\n".join(lines))


def _in_words(totals: Totals) -> str:
    cached = totals.tokens_cached / (totals.tokens_in or 1)
    return (
        f"${totals.cost:,.4f} for {counted(totals.requests, 'request')}, "
        f"{totals.tokens_in:,} tokens in ({cached:.0%} from the cache) "
        f"and {totals.tokens_out:,} out"
    )


COMMANDS = (channel, space, model, usage)
