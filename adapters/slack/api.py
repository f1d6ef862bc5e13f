"""The Slack Web API client and its rate limits. Errors are safe to show and log."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from json import dumps
from time import monotonic
from typing import Any

import aiohttp
from pydantic import SecretStr
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.http_retry.builtin_async_handlers import (
    AsyncConnectionErrorRetryHandler,
    AsyncRateLimitErrorRetryHandler,
)
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.config.slack import SlackSettings
from bot.events import DeliveryError

Json = dict[str, Any]

UNREACHABLE = "unreachable"
BAD_TOKEN = frozenset(
    {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}
)
_TRANSIENT = frozenset(
    {UNREACHABLE, "fatal_error", "internal_error", "request_timeout", "service_unavailable"}
    | {"ratelimited", "rate_limited"}  # The second is for posting too fast.
)
_TIMEOUT_SECONDS = 30
_KEEP_ALIVE_SECONDS = 60
"""Longer than the pause between chat turns, so that a reply needs no TLS handshake."""
_RATE_LIMIT_RETRIES = 3
_INVITE = "I am not in that Slack channel. Add me to it with /invite."
_NO_POSTING = "I can't write in that Slack channel. Ask an admin to allow it, or send me a DM."
_MESSAGES = {
    UNREACHABLE: "Slack cannot be reached. Check the network and slack.api_url.",
    "ratelimited": "Slack is limiting this app's calls. Try again in a minute.",
    "missing_scope": "The Slack app lacks a scope. `wellkept doctor` names it.",
    "not_in_channel": _INVITE,
    "channel_not_found": _INVITE,
    "is_archived": "That Slack channel is archived. Write in another one.",
    "restricted_action": _NO_POSTING,
    "restricted_action_read_only_channel": _NO_POSTING,
    "restricted_action_thread_locked": _NO_POSTING,
    "restricted_action_non_threadable_channel": _NO_POSTING,
}


class SlackError(DeliveryError):
    """Slack refused a call or did not answer it. `code` is Slack's error code."""

    def __init__(self, code: str) -> None:
        super().__init__(_MESSAGES.get(code, f"Slack refused the request ({code})."))
        self.code = code

    @property
    def transient(self) -> bool:
        """Whether a retry may succeed."""
        return self.code in _TRANSIENT


@contextmanager
def as_slack_errors() -> Iterator[None]:
    """Convert SDK and network errors to `SlackError`."""
    try:
        yield
    except SlackApiError as error:
        data = getattr(error.response, "data", None)
        code = data.get("error") if isinstance(data, dict) else None
        raise SlackError(str(code or UNREACHABLE)) from None
    except (SlackClientError, aiohttp.ClientError, OSError):
        raise SlackError(UNREACHABLE) from None


def silent_logger() -> logging.Logger:
    """Return a logger for Slack's libraries, whose own logs would quote people's messages."""
    return logging.Logger("slack", logging.CRITICAL)


def reveal(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""


class Api:
    """The Web API, with one connection pool and shared rate limits."""

    def __init__(self, settings: SlackSettings, session: aiohttp.ClientSession) -> None:
        self.settings = settings
        self.session = session
        self.rate_limits = RateLimits()
        self.revoked = asyncio.Event()  # Set when Slack rejects the bot token.
        client = partial(
            AsyncWebClient,
            token=reveal(settings.bot_token),
            base_url=settings.api_url,
            session=session,
            logger=silent_logger(),
        )
        after_refusal = AsyncRateLimitErrorRetryHandler(_RATE_LIMIT_RETRIES)
        self.client = client(retry_handlers=[AsyncConnectionErrorRetryHandler(), after_refusal])
        self._careful_client = client(retry_handlers=[after_refusal])

    async def call(self, method: str, **arguments: object) -> Json:
        """Call a method as the bot, leaving out the arguments that are None."""
        data = (await self.request(method, **arguments)).data
        if not isinstance(data, dict):
            raise SlackError(UNREACHABLE)
        return data

    async def call_once(self, method: str, **arguments: object) -> Json:
        """Call a `chat` method, and do not repeat it if the line drops, since it may have run."""
        with as_slack_errors():
            data = (await self._careful_client.api_call(method, json=arguments)).data
        if not isinstance(data, dict):
            raise SlackError(UNREACHABLE)
        return data

    async def request(self, method: str, **arguments: object) -> AsyncSlackResponse:
        """Like `call`, but return the response with its headers."""
        given = {name: value for name, value in arguments.items() if value is not None}
        self.rate_limits.spend(method)
        try:
            with as_slack_errors():
                if method.startswith(("chat.", "views.")):
                    return await self.client.api_call(method, json=given)
                # Methods that read take no JSON.
                form = {k: v if isinstance(v, str) else dumps(v) for k, v in given.items()}
                return await self.client.api_call(method, data=form)
        except SlackError as error:
            if error.code in BAD_TOKEN:
                self.revoked.set()
            raise

    async def listing(self, method: str, key: str, **arguments: object) -> AsyncIterator[Any]:
        """Yield the entries under `key` from every page."""
        cursor = None
        while True:
            page = await self.call(method, cursor=cursor, **arguments)
            for entry in page.get(key, ()):
                yield entry
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return

    async def respond(self, response_url: str, message: Json) -> None:
        """Answer a command or a button, even in a channel that the bot is not in."""
        webhook = AsyncWebhookClient(
            response_url,
            session=self.session,
            logger=silent_logger(),
            retry_handlers=self.client.retry_handlers,
        )
        with as_slack_errors():
            response = await webhook.send_dict(message)
        if response.status_code != 200:
            raise SlackError(f"response_url_{response.status_code}")

    async def socket_url(self) -> str:
        """Return the address for one Socket Mode connection."""
        with as_slack_errors():
            token = reveal(self.settings.app_token)
            return str((await self.client.apps_connections_open(app_token=token))["url"])


@asynccontextmanager
async def open_api(settings: SlackSettings) -> AsyncIterator[Api]:
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(keepalive_timeout=_KEEP_ALIVE_SECONDS),
        timeout=aiohttp.ClientTimeout(_TIMEOUT_SECONDS),
    ) as session:
        yield Api(settings, session)


CALLS_A_MINUTE = {
    "chat.startStream": 20,
    "chat.appendStream": 100,
    "chat.update": 50,
    "conversations.info": 50,
    "reactions.add": 20,  # Each is followed by a removal, which has this lower limit.
}
_STEADY_SHARE = 0.7
_BURST_SHARE = 0.2


class RateLimits:
    """A token bucket for each method in `CALLS_A_MINUTE`."""

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock = clock
        self._used: dict[str, tuple[float, float]] = {}

    def spend(self, method: str) -> None:
        if limit := CALLS_A_MINUTE.get(method):
            self._used[method] = min(self._in_use(method) + 1, limit), self._clock()

    def has_capacity(self, method: str) -> bool:
        """Return whether there is capacity for an optional call."""
        return self._in_use(method) + 1 <= CALLS_A_MINUTE[method] * _BURST_SHARE

    async def wait_for_capacity(self, method: str) -> None:
        """Wait until there is capacity for a background call."""
        while not self.has_capacity(method):  # noqa: ASYNC110
            await asyncio.sleep(60 / CALLS_A_MINUTE[method])

    def _in_use(self, method: str) -> float:
        used, then = self._used.get(method, (0, self._clock()))
        regained = (self._clock() - then) / 60 * CALLS_A_MINUTE[method] * _STEADY_SHARE
        return max(used - regained, 0)
