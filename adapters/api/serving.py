"""Listens for HTTP, on the bot's own event loop."""

import asyncio
import errno
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from bot.config.web import WebSettings
from bot.errors import WellkeptError

CLOSING_SECONDS = 3
KEEP_ALIVE_SECONDS = 75


class PortTakenError(WellkeptError):
    """Another program is listening there."""


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The command line decides when to stop."""
        yield


async def serve(
    app: ASGIApp, settings: WebSettings, stop: asyncio.Event, listening: Callable[[str], None]
) -> None:
    """Serve until `stop` is set. `listening` is given the server's address."""
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,  # Paths name people, and the login link holds a token.
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=CLOSING_SECONDS,
    )
    server = _Server(config)
    with claim_port(settings) as listener:
        listening(address_of(settings.host, listener.getsockname()[1]))
        stopping = asyncio.create_task(stop.wait())
        stopping.add_done_callback(lambda _: setattr(server, "should_exit", True))
        try:
            await server.serve([listener])
        finally:
            stopping.cancel()


def claim_port(settings: WebSettings) -> socket.socket:
    """Return a listening socket, or raise an error that says how to fix it."""
    host, port = settings.host, settings.port
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise PortTakenError(
                f"Port {port} is in use, so the web interface and the API are off: "
                "stop the other program, or set web.port."
            ) from error
        raise WellkeptError(
            f"Cannot listen on {host}, port {port}, so the web interface and the API are off: "
            "set web.host to an address of this machine, and web.port above 1023."
        ) from error
    # asyncio leaves Nagle's delay on for sockets made this way, which costs 40 ms a request.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(host: str, port: int) -> str:
    """Return the URL at which a browser on this machine finds the server."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
