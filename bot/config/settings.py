"""The root of the settings tree."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field

from bot.config.behaviour import ChatSettings, CommandSettings, MemorySettings
from bot.config.chips import ChipSettings
from bot.config.control import AccessSettings, LimitSettings
from bot.config.database import DatabaseSettings
from bot.config.discord import DiscordSettings
from bot.config.logging import LoggingSettings
from bot.config.models import AnthropicSettings, ModelsSettings
from bot.config.personas import PersonaSettings
from bot.config.recall import RecallSettings
from bot.config.section import Section
from bot.config.slack import SlackSettings
from bot.config.tools import ToolSettings
from bot.config.web import WebSettings


def default_home() -> Path:
    return user_data_path("wellkept", appauthor=False)


class Settings(Section):
    """All of Wellkept's settings."""

    home: Path = Field(default_factory=default_home)
    """The data folder. By default, the platform's folder for user data."""
    discord: DiscordSettings = DiscordSettings()
    slack: SlackSettings = SlackSettings()
    anthropic: AnthropicSettings = AnthropicSettings()
    models: ModelsSettings = ModelsSettings()
    personas: dict[str, PersonaSettings] = Field(default_factory=dict)
    """Personas by name. The one named `default` is used until an admin picks another."""
    chat: ChatSettings = ChatSettings()
    memory: MemorySettings = MemorySettings()
    recall: RecallSettings = RecallSettings()
    chips: ChipSettings = ChipSettings()
    tools: ToolSettings = ToolSettings()
    commands: CommandSettings = CommandSettings()
    access: AccessSettings = AccessSettings()
    limits: LimitSettings = LimitSettings()
    database: DatabaseSettings = DatabaseSettings()
    logging: LoggingSettings = LoggingSettings()
    web: WebSettings = WebSettings()
