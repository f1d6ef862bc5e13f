"""The `slack` section."""

from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr

from bot.config.section import Section


def _one_word(secret: SecretStr | None) -> SecretStr | None:
    word = secret.get_secret_value().strip() if secret else ""
    if not all("!" <= character <= "~" for character in word):
        raise ValueError("it holds a space or a character that Slack never uses. Copy it again")
    return SecretStr(word) if word else None


Token = Annotated[SecretStr | None, AfterValidator(_one_word)]


class SlackSettings(Section):
    """Slack."""

    bot_token: Token = None
    """The bot token (xoxb-...), which turns Slack on. Usually given as SLACK_BOT_TOKEN."""
    app_token: Token = None
    """The app-level token (xapp-...) for Socket Mode. Usually given as SLACK_APP_TOKEN."""
    signing_secret: Token = None
    """Checks requests in HTTP mode. Usually given as SLACK_SIGNING_SECRET."""
    api_url: str = Field("https://slack.com/api/", pattern=r"^https?://[^\s/]\S*$")
    """Where the Web API is, for a proxy or GovSlack."""
    connections: int = Field(1, ge=1, le=10)
    """How many Socket Mode connections to hold. A second one covers while the first reconnects."""
    public_url: str | None = Field(None, pattern=r"^https://[^\s/]\S*$")
    """The HTTPS address at which Slack reaches `host` and `port`. It turns HTTP mode on."""
    host: str = Field("127.0.0.1", min_length=1)
    """The address to listen on in HTTP mode."""
    port: int = Field(8125, ge=1, le=65_535)
    """The port to listen on in HTTP mode."""
    edit_seconds: float = Field(1, ge=0, le=60)
    """The least time between two additions to a streamed reply."""

    @property
    def over_http(self) -> bool:
        """Whether Slack calls the bot, in place of Socket Mode."""
        return bool(self.public_url or (self.signing_secret and not self.app_token))
