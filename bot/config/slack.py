"""The `slack` section."""

from typing import Annotated

from pydantic import Field, SecretStr

from bot.config.section import Section, header_safe

Token = Annotated[SecretStr | None, header_safe("it has an invalid character. Copy it again")]


class SlackSettings(Section):
    """Slack."""

    bot_token: Token = None
    """The bot token (xoxb-...), which turns Slack on. Usually given as SLACK_BOT_TOKEN."""
    app_token: Token = None
    """The app-level token (xapp-...) for Socket Mode. Usually given as SLACK_APP_TOKEN."""
    signing_secret: Token = None
    """Verifies requests in HTTP mode. Usually given as SLACK_SIGNING_SECRET."""
    api_url: str = Field("https://slack.com/api/", pattern=r"^https?://[^\s/]\S*$")
    """The Web API's URL. Change it for a proxy or GovSlack."""
    connections: int = Field(1, ge=1, le=10)
    """How many Socket Mode connections to open. A second one works while the first reconnects."""
    public_url: str | None = Field(None, pattern=r"^https://[^\s/]\S*$")
    """The HTTPS address at which Slack reaches `host` and `port`. It turns HTTP mode on."""
    host: str = Field("127.0.0.1", min_length=1)
    """The address to listen on in HTTP mode."""
    port: int = Field(8125, ge=1, le=65_535)
    """The port to listen on in HTTP mode."""
    edit_seconds: float = Field(1, ge=0, le=60)
    """The minimum time between updates to a streamed reply."""

    @property
    def over_http(self) -> bool:
        """Whether Slack sends events over HTTP instead of Socket Mode."""
        return bool(self.public_url or (self.signing_secret and not self.app_token))
