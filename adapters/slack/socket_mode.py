"""One Socket Mode connection, kept open while the app token is valid.

The SDK's own client is not used: it retries a revoked token or an expired URL forever, silently.
"""

import asyncio
import json
import random
from collections.abc import Callable
from contextlib import suppress

import aiohttp
from slack_bolt.async_app import AsyncApp
from slack_bolt.request.async_request import AsyncBoltRequest

from adapters.slack.api import Api, Json, SlackError, as_slack_errors
from adapters.slack.auth import socket_url
from adapters.slack.routing import BackgroundTasks
from bot.errors import WellkeptError

_HEARTBEAT_SECONDS = 30
_FIRST_PAUSE_SECONDS = 0.2
_LONGEST_PAUSE_SECONDS = 60
_CLOSING_SECONDS = 1


class Connection:
    """Feeds envelopes to Bolt and returns its acknowledgements."""

    def __init__(
        self, api: Api, app: AsyncApp, tasks: BackgroundTasks, changed: Callable[[bool], None]
    ) -> None:
        self._api = api
        self._app = app
        self._tasks = tasks
        self._changed = changed  # Called when the connection opens or is lost.

    async def run(self) -> None:
        """Connect and reconnect until cancelled. A refusal of the first attempt is final."""
        loop, pause = asyncio.get_running_loop(), _FIRST_PAUSE_SECONDS
        try:
            await self._listen(await self._connect())
        except SlackError as error:
            if not error.transient:
                raise
        while True:
            await asyncio.sleep(pause * random.uniform(0.5, 1))
            began = loop.time()
            with suppress(SlackError):
                await self._listen(await self._connect())
            lasted = loop.time() - began > _LONGEST_PAUSE_SECONDS
            pause = _FIRST_PAUSE_SECONDS if lasted else min(pause * 2, _LONGEST_PAUSE_SECONDS)

    async def _connect(self) -> aiohttp.ClientWebSocketResponse:
        url = await socket_url(self._api)
        with as_slack_errors():
            return await self._api.session.ws_connect(
                url,
                heartbeat=_HEARTBEAT_SECONDS,
                proxy=self._api.client.proxy,
                timeout=aiohttp.ClientWSTimeout(ws_close=_CLOSING_SECONDS),
            )

    async def _listen(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        async with socket:
            self._changed(True)
            async for frame in socket:
                envelope = _read(frame)
                if envelope.get("reason") == "link_disabled":
                    raise WellkeptError(
                        "Socket Mode was switched off for the Slack app: switch it on again "
                        "on the app's Socket Mode page, and restart."
                    )
                if envelope.get("type") == "disconnect":
                    break
                if "envelope_id" in envelope:
                    self._tasks.start(self._answer(socket, envelope))
        self._changed(False)

    async def _answer(self, socket: aiohttp.ClientWebSocketResponse, envelope: Json) -> None:
        request = AsyncBoltRequest(mode="socket_mode", body=envelope["payload"])
        response = await self._app.async_dispatch(request)
        acknowledgement = {"envelope_id": envelope["envelope_id"]}
        if response.status == 200 and response.body:
            acknowledgement["payload"] = json.loads(response.body)
        with suppress(ConnectionError):  # Slack will send it again.
            await socket.send_json(acknowledgement)


def _read(frame: aiohttp.WSMessage) -> Json:
    if frame.type is aiohttp.WSMsgType.TEXT:
        with suppress(ValueError):
            if isinstance(envelope := frame.json(), dict):
                return envelope
    return {}
