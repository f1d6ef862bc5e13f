"""The `chat`, `memory` and `commands` sections."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from bot.clock import zone_named
from bot.config.section import Section
from bot.errors import InputError


def _known_zone(name: str) -> str:
    try:
        return zone_named(name)
    except InputError as error:
        raise ValueError(str(error)) from None


class ChatSettings(Section):
    """How the bot chats."""

    name: str = Field("Wellkept", min_length=1, max_length=80)
    """What the bot calls itself."""
    timezone: Annotated[str, AfterValidator(_known_zone)] = "UTC"
    """The time zone for people and spaces that have not set their own."""
    burst_seconds: float = Field(0.8, ge=0, le=10)
    """On Discord and Slack, one person's messages sent this close together get one answer."""
    history_characters: int = Field(48_000, ge=1000)
    """How much of the conversation goes into a prompt. Above this, the older half is dropped."""
    bystander_messages: int = Field(6, ge=0, le=50)
    """How many recent messages not meant for the bot it reads as context. They are never stored."""


class MemorySettings(Section):
    """What is remembered, and how much of it goes into a prompt."""

    idle_seconds: int = Field(1800, ge=1, le=30 * 86_400)
    """A conversation ends, and is archived, after this long without a message."""
    conversation_messages: int = Field(200, ge=2)
    """A conversation also ends at this many messages, since busy channels never go idle."""
    conversation_hours: float = Field(12, gt=0, le=24 * 365)
    """A conversation also ends at this age."""
    summary_days: int = Field(5, ge=0, le=60)
    """How many days of a person's summaries go into the prompt."""
    summaries_from_turn: int = Field(2, ge=1)
    """The turn at which summaries start. Leaving them out at first helps the bot not to dwell."""
    fact_characters: int = Field(4000, ge=100)
    """The prompt budget for facts. Above it, the most relevant are used. None is deleted."""
    notes_attached: int = Field(2, ge=0, le=10)
    """How many notes Memory Assist attaches to a message."""
    attached_characters: int = Field(6000, ge=500)
    """The prompt budget for notes and recalled text together. A token is about four characters."""
    retention_days: int | None = Field(None, ge=1, le=36_500)
    """Delete messages, facts, summaries and notes older than this. If unset, they are kept."""
    leave_grace_days: float = Field(7, ge=0, le=365)
    """How long a server's or workspace's data is kept after the bot is removed from it."""


RootName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,30}$")]


class CommandSettings(Section):
    """The names of the root commands, in case another app has taken one."""

    remember: RootName = "remember"
    """The name of /remember."""
    memory: RootName = "memory"
    """The name of /memory."""
    chips: RootName = "chips"
    """The name of /chips."""
    wellkept: RootName = "wellkept"
    """The name of /wellkept."""

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        names = dict(self)
        for root, name in names.items():
            if name != root and (name in names or list(names.values()).count(name) > 1):
                raise ValueError(f'"{name}" already names another command. Choose another name')
        return self
