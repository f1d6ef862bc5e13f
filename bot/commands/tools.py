"""`/wellkept tools`, and the commands behind a waiting call's buttons."""

from collections.abc import Sequence
from functools import partial

from bot.answers import COMMAND_LINE_LIMIT, Action, Answer, Item
from bot.chat.allowed_call import answer_allowed
from bot.command_names import with_roots
from bot.commands.declaration import PAGE, Parameter, Permission, ValueType, command
from bot.commands.request import Request
from bot.events import Platform
from bot.operations.outside_tools import ToolState, members_choose
from bot.text.cleaning import excerpt

NONE_SET_UP = "There are no outside tools. The host can add them under `tools` in the settings."
CALL_ID = Parameter("id", "The id on the button.", required=True, positional=True)


async def tool_names(request: Request, _typed: str) -> Sequence[str]:
    return request.operations.outside_tools.names(request.scene)


@command(
    "/wellkept tools",
    "List outside tools, and turn each on or off here.",
    Parameter("name", "The tool to turn on or off.", positional=True, suggest=tool_names),
    Parameter("use", "On or off. By default, on.", ValueType.SWITCH, positional=True),
    PAGE,
    permission=Permission.ADMIN,
    open_to_members=members_choose,
)
async def tools(request: Request) -> Answer:
    operations, where = request.operations.outside_tools, _where(request)
    text = f"Outside tools in {where}. What I send to one leaves this chat."
    if name := request.text("name"):
        on = request.switch("use", True)
        await operations.switch(request.actor, name, on=on)
        text = f"`{name}` is now **{'on' if on else 'off'}** in {where}."
    if not (states := await operations.listed(request.actor)):
        return Answer(NONE_SET_UP)
    return request.paged(text, states, partial(_item, request), "/wellkept tools")


def _where(request: Request) -> str:
    if request.scene.space.platform is Platform.LOCAL:
        return "this project"
    return "this DM" if request.scene.is_dm else "this channel"


def _item(request: Request, state: ToolState) -> Item:
    tool, other = state.tool, "off" if state.on else "on"
    about = f"**Not working:** {tool.problem}" if tool.problem else excerpt(tool.description, 100)
    text = f"`{tool.name}` is **{'on' if state.on else 'off'}**. {tool.rule} {about}"
    page = request.number("page", 1)
    line = f"/wellkept tools {tool.name} {other}" + f" page={page}" * (page > 1)
    fits = len(with_roots(line, request.scene.settings.commands)) <= COMMAND_LINE_LIMIT
    return Item(tool.name, text, (Action(f"Turn {other}", line, replaces=True),) if fits else ())


# On Discord the buttons are in a DM, where the host's access lists may not admit the asker.
@command(
    "/wellkept allow",
    "Send the call to an outside tool that I asked you about.",
    CALL_ID,
    permission=Permission.ALWAYS,
)
async def allow(request: Request) -> Answer:
    waiting = await request.operations.outside_tools.allow(request.actor, request.text("id"))
    reply = partial(answer_allowed, request.core.turns, waiting)
    if start_reply := request.call.start_reply:
        start_reply(waiting.visit, reply)
    else:
        await reply(waiting.responder)
    return Answer(f"You allowed the call to `{waiting.call.tool}`.")


@command(
    "/wellkept deny",
    "Cancel the call to an outside tool that I asked you about.",
    CALL_ID,
    permission=Permission.ALWAYS,
)
async def deny(request: Request) -> Answer:
    waiting = request.operations.outside_tools.cancel(request.actor, request.text("id"))
    return Answer(f"Cancelled. Nothing was sent to `{waiting.call.tool}`.")


COMMANDS = (tools, allow, deny)
