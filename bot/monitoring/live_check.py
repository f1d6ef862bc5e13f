"""Asks a model to do its real work once, on invented text. No finding quotes the model."""

import secrets
from contextlib import aclosing
from datetime import UTC, datetime

from pydantic import BaseModel

from bot.audience import Reach
from bot.llm.model import Line, Meter, Model, Prompt, Tool
from bot.memory.extraction import extract
from bot.memory.transcript import Transcript
from bot.records import Message
from bot.status import Finding

_QUESTION = "Look up the code of the blue door with your tool, and tell me what it is."
_TOWN = "Lisbon"


class Door(BaseModel):
    colour: str


async def check_reply(subject: str, model: Model, meter: Meter) -> Finding:
    """Check that the model calls a tool, and answers from its result."""
    code, looked_up = str(1000 + secrets.randbelow(9000)), []

    async def look_up(door: Door) -> str:
        looked_up.append(door)
        return f"The code is {code}."

    name, has_tools = model.traits.name, model.traits.tools
    tool = Tool("door_code", "Look up a door's code.", Door, look_up)
    prompt = Prompt(("Answer briefly.",), (Line("user", _QUESTION if has_tools else "Say hello."),))
    async with aclosing(model.stream(prompt, meter, [tool] if has_tools else ())) as pieces:
        reply = "".join([piece async for piece in pieces])
    if not has_tools:
        return Finding(subject, True, f"{name} replied. It is given no tools.")
    if code in reply:
        return Finding(subject, True, f"{name} called a tool, and replied with its result.")
    problem = "did not use its tool's result" if looked_up else "did not call its tool"
    problem = problem if model.traits.tools else "its server rejects tools"
    cure = "Choose a model that can, or set its `tools` to false."
    return Finding(subject, False, f"{name} replied, but {problem}. {cure}")


async def check_extraction(subject: str, model: Model, meter: Meter, now: datetime) -> Finding:
    """Check that the model finds a plainly stated fact, by the code that archiving uses."""
    message = Message(1, 0, 0, Reach.DM, "1", 1, "Ana", f"I live in {_TOWN}.", now)
    facts = await extract(model, Transcript([message], {1: "Ana"}, {1: UTC}), (), meter)
    name = model.traits.name
    if not any(_TOWN in fact.value for fact in facts):
        return Finding(subject, False, f"{name} missed a plain fact. Try a stronger model.")
    finder = f"For {name}, which is small, the rules" if model.traits.small else name
    return Finding(subject, True, f"{finder} found the fact in a message.")
