"""The arguments of the tools that only MCP has, and those that an API space adds to every tool."""

from functools import cache
from typing import Annotated

from pydantic import BaseModel, Field, create_model

from bot.chat.reading_tools import Read
from bot.memory.decisions import QUESTION_LIMIT
from bot.memory.facts import KEY_LIMIT, VALUE_LIMIT
from bot.memory.notes import NOTE_LIMIT

_Name = Annotated[str, Field(max_length=256, pattern=r"^[^\x00-\x1f\x7f/]*$")]


class ReadAnywhere(Read):
    channel: str | None = Field(None, description="A channel's name. By default, all of them.")
    thread: str | None = Field(None, description="Read the thread of this id or link.")


class Page(BaseModel):
    skip: int = Field(0, ge=0, description="How many to leave out, to go on with a cut list.")


class Topic(Page):
    query: str = Field(
        "", max_length=QUESTION_LIMIT, description="A topic. By default, the latest decisions."
    )


class NewNote(BaseModel):
    text: str = Field(max_length=NOTE_LIMIT, description="What to keep. It should stand alone.")


class NewFact(BaseModel):
    key: str = Field(max_length=KEY_LIMIT, description="Short snake_case, such as diet.")
    value: str = Field(max_length=VALUE_LIMIT, description="Brief, with dates as YYYY-MM-DD.")
    several: bool = Field(False, description="Add to the key's values, and replace none.")


class ToForget(BaseModel):
    what: str = Field(
        min_length=1,
        max_length=2000,
        description='Words or a key, to see what matches. Exact ids, such as "n3 f7", to delete.',
    )


class InApiSpace(BaseModel):
    channel: _Name | None = Field(
        None, description='The channel to act in. By default "mcp", which also sees public ones.'
    )
    person: _Name | None = Field(None, description='Whose facts and notes. By default "mcp".')


@cache
def in_api_space(arguments: type[BaseModel]) -> type[BaseModel]:
    """Add the channel and the person, which a caller of the API names too."""
    return create_model(arguments.__name__, __base__=(InApiSpace, arguments))
