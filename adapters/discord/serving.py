"""Keeps the bot connected to Discord.

discord.py retries a dropped session immediately and forever, but Discord resets the token of a bot
that logs in 1,000 times a day. So a connection that keeps dropping is closed and retried with
exponential backoff, and the day's last logins are never used.
"""

import asyncio
import random
from collections import defaultdict, deque
from collections.abc import Callable
from time import monotonic

import discord
from yarl import URL

from adapters.delivery.racing import until_one_ends
from adapters.discord import application
from adapters.discord.application import BAD_TOKEN, NO_CONTENT, SUBJECT
from adapters.discord.client import Client
from adapters.discord.errors import REQUEST_ERRORS, explain
from bot.errors import WellkeptError
from bot.status import Finding
from bot.wellkept import Wellkept

STEADY_SECONDS = 600
"""A connection that lasts this long resets the backoff."""
MOST_DROPS = 6
"""Drops of one shard within `STEADY_SECONDS` that close the connection."""
LONGEST_WAIT, LONGEST_REST = 60, 900
"""Maximum backoff when Discord is unreachable, and when it keeps dropping the bot."""
SPARE_LOGINS = 20
_SHARDS = "Discord refused the shards: unset discord.shard_count and shard_ids, or raise the count."
_FATAL_CLOSES = {4004: BAD_TOKEN, 4010: _SHARDS, 4011: _SHARDS}


async def serve(wellkept: Wellkept, stop: asyncio.Event, tell: Callable[[str], None]) -> None:
    """Run the bot on Discord until `stop`. Raises a `WellkeptError` if only the host can help."""
    application.prepare_library(wellkept.settings.discord)
    wellkept.connections.report(Finding(SUBJECT, False, "Connecting."))
    try:
        await until_one_ends(stop.wait(), _Reconnector(wellkept, tell).run())
    except WellkeptError as error:
        wellkept.connections.report(Finding(SUBJECT, False, str(error)))
        raise
    wellkept.connections.report(Finding(SUBJECT, False, "Stopped."))


class _Reconnector:
    """Reconnects with backoff, and keeps state between connections."""

    def __init__(self, wellkept: Wellkept, tell: Callable[[str], None]) -> None:
        self.wellkept = wellkept
        self._tell = tell
        self._message_content = True
        self._problem = ""
        self._announced = False

    async def run(self) -> None:
        failures = 0
        while True:
            client, started = _MonitoredClient(self, self._message_content), monotonic()
            try:
                await self._connect(client)
                problem = "Discord keeps dropping the connection."
            except discord.PrivilegedIntentsRequired:
                self._drop_content_intent()
                continue
            except discord.ConnectionClosed as error:
                if error.code in _FATAL_CLOSES:
                    raise WellkeptError(_FATAL_CLOSES[error.code]) from None
                problem = f"Discord closed the connection with code {error.code}."
            except REQUEST_ERRORS as error:
                problem = explain(error)
            self._report_problem(f"{problem} The bot will keep trying.")
            failures = 1 if monotonic() - started > STEADY_SECONDS else min(failures + 1, 10)
            longest = LONGEST_REST if client.logged_in else LONGEST_WAIT
            await asyncio.sleep(min(2**failures, longest) * random.uniform(0.8, 1))

    def connected(self, client: discord.Client) -> None:
        detail = f"Connected as {client.user}."
        self.wellkept.connections.report(Finding(SUBJECT, True, detail))
        if not self._announced:
            link = application.invite_link(client.application_id or 0)
            self._tell(f"Discord: connected as {client.user}. Add it to a server: {link}")
        elif self._problem:
            self._tell("Discord: connected again.")
        self._announced, self._problem = True, ""

    async def _connect(self, client: "_MonitoredClient") -> None:
        settings = self.wellkept.settings.discord
        async with client:
            await application.sign_in(client, settings)
            recommended, url, logins = await client.http.get_bot_gateway()
            client.shard_count = settings.shard_count or recommended
            application.use_gateway(settings.gateway_url or url)
            if logins["remaining"] < client.shard_count + SPARE_LOGINS:
                seconds = logins["reset_after"] / 1000
                self._report_problem(
                    "The bot has nearly used up today's Discord logins, and will wait "
                    f"{seconds / 60:.0f} minutes for more: check what keeps restarting it."
                )
                await asyncio.sleep(seconds)
            await client.stay_connected()

    def _drop_content_intent(self) -> None:
        if not self._message_content:
            raise WellkeptError("Discord refused even the basic intents: check any gateway proxy.")
        self._message_content = False
        self.wellkept.connections.report(NO_CONTENT)
        self._tell(f"Discord: {NO_CONTENT.detail}")

    def _report_problem(self, problem: str) -> None:
        self.wellkept.connections.report(Finding(SUBJECT, False, problem))
        if problem != self._problem:
            self._tell(problem)
        self._problem = problem


class _MonitoredClient(Client):
    """Reports shard status, and closes when a shard keeps dropping."""

    def __init__(self, reconnector: _Reconnector, message_content: bool) -> None:
        super().__init__(reconnector.wellkept, message_content=message_content)
        self.logged_in = False
        self._reconnector = reconnector
        self._launched: set[int] = set()
        self._down: set[int] = set()
        self._drops: defaultdict[int, deque[float]] = defaultdict(lambda: deque(maxlen=MOST_DROPS))

    async def stay_connected(self) -> None:
        """Stay connected until cancelled. `connect` ignores cancellation while reconnecting."""
        connecting = asyncio.create_task(self.connect())
        try:
            await asyncio.shield(connecting)
        finally:
            await self.close()
            connecting.cancel()
            await asyncio.gather(connecting, return_exceptions=True)

    async def launch_shard(self, gateway: URL, shard_id: int, *, initial: bool = False) -> None:
        # After a failure discord.py calls this again recursively, until the stack overflows.
        if shard_id in self._launched:
            raise discord.GatewayNotFound
        self._launched.add(shard_id)
        await super().launch_shard(gateway, shard_id, initial=initial)

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        self.logged_in = True
        await super().before_identify_hook(shard_id, initial=initial)

    async def on_shard_connect(self, shard: int) -> None:
        self._down.discard(shard)
        if not self._down:
            self._reconnector.connected(self)

    async def on_shard_resumed(self, shard: int) -> None:
        await self.on_shard_connect(shard)

    async def on_shard_disconnect(self, shard: int) -> None:
        self._down.add(shard)
        self._wellkept.connections.report(Finding(SUBJECT, False, "Reconnecting."))
        drops = self._drops[shard]
        drops.append(monotonic())
        if len(drops) == MOST_DROPS and drops[-1] - drops[0] < STEADY_SECONDS:
            await self.close()
