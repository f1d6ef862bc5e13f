"""The stand-in's wires: HTTP, Socket Mode, tokens, rate limits and faults on demand."""

import asyncio
import hashlib
import hmac
import json
import time
from collections import defaultdict, deque
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

from tests.fakes.slack_api import WebApi
from tests.fakes.slack_rules import (
    CALLS_A_MINUTE,
    SCOPE_FOR,
    SCOPES,
    RefusedError,
    refuse_unless,
    require,
)

ACK_SECONDS = 3
_TAKE_JSON = ("chat.", "views.", "reactions.", "apps.", "auth.", "conversations.open")


class SlackServer(WebApi):
    bot_token = "xoxb-stand-in"
    app_token = "xapp-stand-in"
    signing_secret = "stand-in-signing-secret"

    def __init__(self, *, rate_limits=True):
        super().__init__()
        self.rate_limits = rate_limits
        self.scopes = set(SCOPES)
        self.calls = []
        """The method and arguments of every call, refused or not."""
        self.violations = []
        """Each documented rule that the bot broke."""
        self.delays = {}
        """Seconds that a method takes, by its name."""
        self.unanswered = []
        """Methods whose next call is carried out, and then has its line cut."""
        self.request_url = None
        """Set it to call the bot over HTTP, in place of Socket Mode."""
        self.moved = {}
        """The address to which a file's download is redirected, by the file's id."""
        self.sockets = []
        self._faults = defaultdict(deque)
        self._recent = defaultdict(deque)
        self._tickets = set()
        self._acks = {}
        self._changed = asyncio.Event()

    async def __aenter__(self):
        app = web.Application(client_max_size=64 * 2**20)
        app.router.add_route("*", "/api/{method}", self._api)
        app.router.add_post("/respond/{key}", self._response_url)
        app.router.add_route("*", "/files/{key}", self._file)
        app.router.add_get("/socket/{ticket}", self._socket)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.origin = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"{self.origin}/api/"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def fail(self, method, code, times=1):
        """Refuse the next calls. The code "ratelimited" is a 429, and "outage" a 503 page."""
        self._faults[method].extend([code] * times)

    def calls_to(self, method):
        return [arguments for name, arguments in self.calls if name == method]

    async def until(self, condition, seconds=20):
        """Wait for the bot to make a condition true, and return its value."""
        async with asyncio.timeout(seconds):
            while not (value := condition()):
                await self._changed.wait()
        return value

    async def connected(self, count=1, seconds=20):
        await self.until(lambda: len(self.sockets) >= count, seconds)

    async def disconnect(self, reason="refresh_requested"):
        """Ask the bot to connect anew. With no reason, just cut the line."""
        sockets, self.sockets = self.sockets, []
        for socket, transport in sockets:
            if reason:
                await socket.send_json({"type": "disconnect", "reason": reason})
            else:
                transport.abort()

    async def send(self, kind, payload, retry=0):
        """Deliver a payload, and return what the bot acknowledged it with, within three seconds."""
        if self.request_url:
            async with asyncio.timeout(ACK_SECONDS):
                return await self._send_by_http(kind, payload)
        await self.connected()
        number = next(self._numbers)
        key, (socket, _) = f"E{number}", self.sockets[number % len(self.sockets)]
        self._acks[key] = ack = asyncio.get_running_loop().create_future()
        await socket.send_json(
            {"envelope_id": key, "type": kind, "payload": payload, "retry_attempt": retry}
        )
        return await asyncio.wait_for(ack, ACK_SECONDS)

    def signed(self, body, age=0):
        """Return the headers with which Slack signs a request."""
        stamp = str(int(time.time() - age))
        mac = hmac.new(self.signing_secret.encode(), f"v0:{stamp}:{body}".encode(), hashlib.sha256)
        return {"X-Slack-Request-Timestamp": stamp, "X-Slack-Signature": f"v0={mac.hexdigest()}"}

    async def _send_by_http(self, kind, payload):
        body, content = json.dumps(payload), "application/json"
        if kind != "events_api":
            body = urlencode(payload if kind == "slash_commands" else {"payload": body})
            content = "application/x-www-form-urlencoded"
        headers = {"Content-Type": content, **self.signed(body)}
        async with aiohttp.request("POST", self.request_url, data=body, headers=headers) as answer:
            answer.raise_for_status()
            return json.loads(await answer.text() or "{}")

    def _wake(self):
        self._changed.set()
        self._changed = asyncio.Event()

    def apps_connections_open(self, _):
        self._tickets.add(ticket := str(next(self._numbers)))
        return {"url": f"{self.origin.replace('http', 'ws')}/socket/{ticket}"}

    async def _socket(self, http):
        if http.match_info["ticket"] not in self._tickets or len(self.sockets) >= 10:
            raise web.HTTPForbidden
        self._tickets.remove(http.match_info["ticket"])
        socket = web.WebSocketResponse()
        await socket.prepare(http)
        await socket.send_json({"type": "hello", "num_connections": len(self.sockets) + 1})
        self.sockets.append((socket, http.transport))
        self._wake()
        async for frame in socket:
            if frame.type is aiohttp.WSMsgType.TEXT:
                answer = frame.json()
                if not (ack := self._acks.pop(answer["envelope_id"])).done():
                    ack.set_result(answer.get("payload", {}))
        self.sockets = [one for one in self.sockets if one[0] is not socket]
        self._wake()
        return socket

    async def _api(self, http):
        method, is_json = http.match_info["method"], http.content_type == "application/json"
        body = await http.json() if is_json and http.can_read_body else await http.post()
        arguments = {**http.query, **body}
        self.calls.append((method, arguments))
        if method in self.delays:
            await asyncio.sleep(self.delays[method])
        try:
            require(not is_json or method.startswith(_TAKE_JSON), "invalid_arguments", "JSON")
            self._admit(method, http.headers.get("Authorization", ""), arguments)
            run = getattr(self, method.replace(".", "_").lower(), None)
            require("." in method and run, "unknown_method", "an unknown method")
            scopes = {"X-OAuth-Scopes": ",".join(sorted(self.scopes))}
            result = run(arguments) or {}
            if method in self.unanswered:
                self.unanswered.remove(method)
                http.transport.abort()
            return web.json_response({"ok": True, **result}, headers=scopes)
        except RefusedError as error:
            return self._refusal(method, error)
        finally:
            self._wake()

    def _admit(self, method, authorization, arguments):
        token = authorization.removeprefix("Bearer ")
        refuse_unless(token in (self.bot_token, self.app_token), "invalid_auth")
        right = self.app_token if method == "apps.connections.open" else self.bot_token
        refuse_unless(token == right, "not_allowed_token_type")
        scope = next((s for prefix, s in SCOPE_FOR.items() if method.startswith(prefix)), None)
        refuse_unless(scope is None or scope in self.scopes, "missing_scope")
        if self._faults[method]:
            raise RefusedError(self._faults[method].popleft())
        if self.rate_limits and method in CALLS_A_MINUTE:
            recent = self._recent[method, method == "chat.postMessage" and arguments["channel"]]
            while recent and recent[0] < time.monotonic() - 60:
                recent.popleft()
            require(len(recent) < CALLS_A_MINUTE[method], "ratelimited", "too many calls")
            recent.append(time.monotonic())

    def _refusal(self, method, error, status=200):
        if error.violation:
            self.violations.append(f"{method}: {error.violation}")
        if error.code == "outage":
            return web.Response(status=503, text="<h1>Down</h1>", content_type="text/html")
        body = {"ok": False, "error": error.code}
        if error.code == "ratelimited":
            wait = "1" if error.violation else "0"
            return web.json_response(body, status=429, headers={"Retry-After": wait})
        return web.json_response(body, status=status)

    async def _response_url(self, http):
        self.calls.append(("response_url", arguments := await http.json()))
        try:
            if self._faults["response_url"]:
                raise RefusedError(self._faults["response_url"].popleft())
            self._respond(http.match_info["key"], arguments)
            return web.Response(text="ok")
        except RefusedError as error:
            return self._refusal("response_url", error, status=404)
        finally:
            self._wake()

    async def _file(self, http):
        file = self.files[http.match_info["key"]]
        if http.method == "POST":
            file.data = await http.read()
            return web.Response(text=f"OK - {len(file.data)}")
        self.calls.append(("download", {"file": file.id}))
        if file.id in self.moved:
            raise web.HTTPFound(self.moved[file.id])
        allowed = http.headers.get("Authorization") == f"Bearer {self.bot_token}"
        if allowed and "files:read" in self.scopes:
            return web.Response(body=file.data)
        return web.Response(text="<h1>Sign in</h1>", content_type="text/html")
