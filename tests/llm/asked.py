"""Short ways to open a model and ask it something."""

from pydantic import BaseModel, Field

from bot.config.models import AnthropicSettings, ModelsSettings
from bot.llm.factory import open_models
from bot.llm.model import Line, Prompt
from tests.fakes.claude import FakeClaude

HELLO = Prompt(("Be kind.",), (Line("user", "Hello, I keep bees."),))
PNG = b"\x89PNG\r\n\x1a\n"


class Fact(BaseModel):
    key: str = Field(max_length=40)
    value: str


class Facts(BaseModel):
    facts: list[Fact] = []


def opened(anthropic=None, tell=lambda _: None, **models):
    return open_models(ModelsSettings(**models), AnthropicSettings(**anthropic or {}), tell)


def served_by(server, **reply):
    if isinstance(server, FakeClaude):
        return opened({"api_key": server.key, "base_url": server.url}, reply=reply)
    return opened(reply=server.settings | reply)


def unmetered(_):
    pass


async def say(model, prompt=HELLO, meter=unmetered, tools=(), web=None):
    return "".join([piece async for piece in model.stream(prompt, meter, tools, web)])
