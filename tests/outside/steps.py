"""What people do around outside tools."""

from contextlib import asynccontextmanager

from tests.fakes.model import Calls
from tests.fakes.tool_server import ToolServer
from tests.fakes.world import ADMIN, ANA, GENERAL


@asynccontextmanager
async def with_tools(world, place=GENERAL, **settings):
    async with ToolServer() as server:
        await world.restart(tools={"servers": {"kit": server.settings}, **settings})
        await turn_on(world, place, "kit.lookup", "kit.post")
        yield server


async def turn_on(world, place, *names, by=ADMIN):
    for name in names:
        answer = await world.run(by, f"/wellkept tools {name} on", place)
        assert not answer.failed, answer.text


async def ask(world, tool, place=GENERAL, speaker=ANA, text="Weather?", **arguments):
    """Ask something for which the model calls a tool, and then says a word."""
    world.model.script(Calls(tool, **arguments or {"text": "Ghent"}), "Here.")
    return await world.say(speaker, text, place)


def request_in(exchange):
    """Return the last whisper that asks to allow a call, if there is one."""
    return next((answer for answer in exchange.whispered[::-1] if answer.actions), None)


async def press(world, exchange, label="Allow", speaker=None, place=None):
    request = request_in(exchange)
    line = next(action.command for action in request.actions if action.label == label)
    return await world.run(speaker or exchange.post.author, line, place or exchange.place)
