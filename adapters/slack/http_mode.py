"""Receives Slack's requests over HTTP, where Socket Mode cannot be used."""

import asyncio
from collections.abc import Callable

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncApp
from slack_sdk.signature import SignatureVerifier

from adapters.slack.api import Api
from adapters.slack.auth import signing_secret
from bot.errors import WellkeptError

REQUEST_LIMIT = 2**20
_CLOSING_SECONDS = 1


async def listen(api: Api, app: AsyncApp, ready: Callable[[], None]) -> None:
    """Serve signed requests on any path, until cancelled."""
    host, port = api.settings.host, api.settings.port
    runner = web.AppRunner(
        _site(app, SignatureVerifier(signing_secret(api))),
        access_log=None,
        shutdown_timeout=_CLOSING_SECONDS,
    )
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
        ready()
        await asyncio.Event().wait()
    except OSError:
        raise WellkeptError(
            f"Slack's HTTP mode cannot listen on {host}:{port}: "
            "stop what is using it, or change slack.host or slack.port."
        ) from None
    finally:
        await runner.cleanup()


def _site(app: AsyncApp, verifier: SignatureVerifier) -> web.Application:
    async def handle(request: web.Request) -> web.Response:
        # Bolt checks too, but only after parsing the untrusted body.
        if not verifier.is_valid_request(await request.read(), request.headers):
            return web.Response(status=401, text="This request was not signed by Slack.")
        return await to_aiohttp_response(await app.async_dispatch(await to_bolt_request(request)))

    site = web.Application(client_max_size=REQUEST_LIMIT)
    site.router.add_post("/{path:.*}", handle)
    return site
