"""Checks the Slack tokens, and says how to fix a wrong one."""

from dataclasses import dataclass

from adapters.slack.api import BAD_TOKEN, Api, Json, SlackError, reveal
from bot.errors import WellkeptError
from bot.events import Platform, SpaceKey

BOT_TOKEN_HINT = (
    "copy the Bot User OAuth Token (xoxb-...) from the app's OAuth & Permissions page "
    "into SLACK_BOT_TOKEN."
)
APP_TOKEN_HINT = (
    "generate an app-level token (xapp-...) with the scope connections:write on the app's "
    "Basic Information page, and put it in SLACK_APP_TOKEN."
)
_WRONG_TOKEN = BAD_TOKEN | {"not_allowed_token_type", "missing_scope"}


@dataclass(frozen=True, slots=True)
class Identity:
    """Who the bot is, and in which workspace."""

    user: str
    bot: str
    name: str
    team: str
    team_name: str
    url: str
    scopes: frozenset[str] | None  # None if Slack or a proxy omitted the header.

    @property
    def space(self) -> SpaceKey:
        return SpaceKey(Platform.SLACK, self.team)

    def wrote(self, message: Json) -> bool:
        return message.get("user") == self.user or message.get("bot_id") == self.bot


async def sign_in(api: Api) -> Identity:
    """Check the bot token now. Bolt would wait until the first event."""
    token = reveal(api.settings.bot_token)
    if not token:
        raise WellkeptError(f"Slack has no bot token: {BOT_TOKEN_HINT}")
    if token.startswith(("xoxp-", "xapp-")):
        raise WellkeptError(f"Slack's bot token is of another kind: {BOT_TOKEN_HINT}")
    try:
        me = await api.request("auth.test")
    except SlackError as error:
        raise _explained(error, "bot", BOT_TOKEN_HINT) from None
    scopes = me.headers.get("x-oauth-scopes")
    return Identity(
        user=me.get("user_id", ""),
        bot=me.get("bot_id", ""),
        name=me.get("user", "wellkept"),
        team=me.get("team_id", ""),
        team_name=me.get("team", ""),
        url=me.get("url", "https://slack.com/"),
        scopes=None if scopes is None else frozenset(scopes.replace(",", " ").split()),
    )


async def socket_url(api: Api) -> str:
    """Check the app token. An error that a retry may fix stays a `SlackError`."""
    if not api.settings.app_token:
        raise WellkeptError(f"Slack has no app token: {APP_TOKEN_HINT}")
    try:
        return await api.socket_url()
    except SlackError as error:
        raise _explained(error, "app", APP_TOKEN_HINT) from None


def signing_secret(api: Api) -> str:
    """Return the secret that authenticates requests in HTTP mode."""
    if secret := reveal(api.settings.signing_secret):
        return secret
    raise WellkeptError(
        "Slack's HTTP mode has no signing secret: copy it from the app's Basic Information page "
        "into SLACK_SIGNING_SECRET."
    )


def _explained(error: SlackError, kind: str, hint: str) -> WellkeptError:
    if error.code in _WRONG_TOKEN:
        return WellkeptError(f"Slack refused the {kind} token ({error.code}): {hint}")
    return error
