"""A strict stand-in for Discord's REST API and gateway, on loopback, for a whole process to use.

    async with FakeDiscord() as discord:
        ...                                   # start the bot with discord.environment
        await discord.ready()
        assert await discord.ask("hello") == "Noted."            # Ana mentions it in #general
        await discord.ask("hello", user=BEN, channel=BEN.dm)
        assert "tea" in await discord.command("memory set", key="tea", value="sencha")
        await discord.gateway.drop()          # resumed; also .revoke(), .rate_limit(), .fail()

Ana is an admin and Ben is not. A request that breaks one of Discord's rules is refused, and fails
the test when the block ends.
"""

import asyncio
import json
import re
import time
from collections import defaultdict, deque
from datetime import UTC, datetime, timedelta

from aiohttp import web
from discord.utils import time_snowflake

from tests.fakes import discord_payloads as world
from tests.fakes.discord_gateway import Gateway
from tests.fakes.discord_payloads import ANA, BEN, BOT, GENERAL, ME
from tests.fakes.discord_rules import faults_in

CALLS_PER_FIVE_SECONDS = 5
"""For each channel's writes, and for its pages of history."""


def respond(body, status=200, **headers):
    # discord.py reads JSON only if the content type has no charset.
    headers["Content-Type"] = "application/json"
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


def refuse(status, code, message):
    return respond({"code": code, "message": message}, status)


def slow_down(seconds):
    # Without `Via`, discord.py takes a 429 for a ban.
    return respond({"message": "Rate limited.", "retry_after": seconds}, 429, Via="1.1 google")


class FakeDiscord:
    def __init__(self, *, message_content=True, shards=1):
        self.token = "stand.in.token"
        self.message_content = message_content
        self.shards = shards
        self.in_guild = True
        self.outage = False
        """The server stays unavailable."""
        self.permissions = world.EVERYDAY
        self.logins_left = 1000
        self.gateway = Gateway(self)
        self.commands = []
        self.messages = {}
        self.nonces = {}
        """The message that each nonce made. Discord forgets these after a few minutes."""
        self.threads = {}
        self.history_hidden = False
        """Pages are empty and messages are refused, as without Read Message History."""
        self.answers = defaultdict(list)
        """The contents shown for each interaction, by its token."""
        self.requests = []
        self.throttled = 0
        """How often the bot wrote or read too fast in a channel."""
        self.violations = []
        self.changed = asyncio.Event()
        self._faults = []
        self._unanswered = {}
        self._calls = defaultdict(lambda: deque(maxlen=CALLS_PER_FIVE_SECONDS))
        self._last_id = 0

    async def __aenter__(self):
        app = web.Application()
        app.router.add_get("/gateway", self.gateway.serve)
        app.router.add_route("*", "/api/v10{path:/.*}", self._serve)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        port = self._runner.addresses[0][1]
        self.api_url = f"http://127.0.0.1:{port}/api/v10"
        self.gateway_url = f"ws://127.0.0.1:{port}/gateway"
        return self

    async def __aexit__(self, *error):
        await self.gateway.drop(1001)
        await self._runner.cleanup()
        assert not self.violations

    @property
    def settings(self):
        return {"token": self.token, "api_url": self.api_url, "gateway_url": self.gateway_url}

    @property
    def environment(self):
        return {
            "DISCORD_TOKEN": self.token,
            "WELLKEPT_DISCORD__API_URL": self.api_url,
            "WELLKEPT_DISCORD__GATEWAY_URL": self.gateway_url,
        }

    async def until(self, condition, seconds=60):
        """Return the first true value of `condition()`."""
        async with asyncio.timeout(seconds):
            while not (value := condition()):
                self.changed.clear()
                await self.changed.wait()
        return value

    async def ready(self):
        await self.until(lambda: self.gateway.connected)

    async def write(self, text, *, user=ANA, channel=GENERAL, **fields):
        """Post a person's message, and return its id."""
        key = self._new_id()
        self.messages[key] = world.message(key, channel, user, text) | fields
        await self.gateway.dispatch("MESSAGE_CREATE", self.messages[key])
        return key

    def add_message(self, text, *, user=ANA, channel=GENERAL, days_ago=0, **fields):
        """Put a message in the history, unseen by the bot, and return its id."""
        key = self._new_id(days_ago)
        payload = world.message(key, channel, user, text) | fields
        self.messages[key] = {name: payload[name] for name in payload.keys() - {"member"}}
        return key

    def add_thread(self, parent=GENERAL, *, archived=True, private=False, days_ago=0):
        """Make a thread, and return its id. The bot sees an active one when it next connects."""
        key = self._new_id(days_ago)
        self.threads[key] = world.thread(key, parent, archived, private)
        return key

    async def update(self, key, **fields):
        self.messages[key] |= fields
        await self.gateway.dispatch("MESSAGE_UPDATE", self.messages[key])

    async def edit(self, key, text):
        """Change a message's text. Discord works out its mentions again."""
        fresh = world.message(key, GENERAL, ANA, text)
        changed = {name: fresh[name] for name in ("content", "mentions", "mention_roles")}
        await self.update(key, **changed, edited_timestamp=world.now())

    async def delete(self, key):
        gone = self.messages.pop(key)
        ids = {name: gone[name] for name in ("id", "channel_id", "guild_id") if name in gone}
        await self.gateway.dispatch("MESSAGE_DELETE", ids)

    def reply_to(self, key):
        """Return the bot's reply to a message as it now stands, or None."""
        replies = (m for m in self.messages.values() if m.get("replies_to") == key)
        return next((reply["content"] for reply in replies), None)

    async def ask(self, text, *, user=ANA, channel=GENERAL):
        """Address the bot, and return its reply when that first appears."""
        key = await self.write(f"<@{BOT}> {text}", user=user, channel=channel)
        return await self.until(lambda: self.reply_to(key))

    async def command(self, name, /, *, user=ANA, channel=GENERAL, **options):
        """Use a registered slash command, and return the first message of its answer."""
        assert name.split()[0] in [command["name"] for command in self.commands]
        event = world.slash_command(self._new_id(), channel, user, name, options)
        self._unanswered[event["token"]] = time.monotonic()
        await self.gateway.dispatch("INTERACTION_CREATE", event)
        return (await self.until(lambda: self.answers[event["token"]]))[0]

    def rate_limit(self, method, pattern, seconds=0.05):
        """Answer the next such request with a 429."""
        self._faults.append((method, pattern, slow_down(seconds)))

    def fail(self, method, pattern, status, code=0):
        """Answer the next such request with an error."""
        self._faults.append((method, pattern, refuse(status, code, "Failed.")))

    async def revoke(self):
        self.token = "another.token"
        await self.gateway.drop(4004)

    def _new_id(self, days_ago=0):
        self._last_id = max(self._last_id + 1, time_snowflake(datetime.now(UTC)))
        return self._last_id - (timedelta(days=days_ago) // timedelta(milliseconds=1) << 22)

    async def _serve(self, request):
        method, path, body = request.method, request.match_info["path"], await _body(request)
        self.requests.append((method, path, body))
        self.changed.set()
        by_token = path.startswith(("/interactions/", "/webhooks/"))
        if not by_token and request.headers.get("Authorization") != f"Bot {self.token}":
            return refuse(401, 0, "401: Unauthorized")
        for fault in self._faults:
            if fault[0] == method and re.search(fault[1], path):
                self._faults.remove(fault)
                return fault[2]
        if faults := faults_in(method, path, body):
            return self._violation(f"{method} {path}: {faults}", 400, 50035)
        call = method, path.split("/")[1:], body, request.query
        response = self._look_up(*call)
        if response is None:
            response = await self._route(*call)
        self.changed.set()
        return response if isinstance(response, web.Response) else respond(response)

    def _look_up(self, method, path, body, query):
        match method, *path:
            case "GET", "guilds", _, "members", key:
                member = next((user.member for user in (ANA, BEN) if user.id == int(key)), None)
                return respond(member) if member else refuse(404, 10007, "Unknown Member")
            case "GET", "channels", key:
                return self._described(int(key))
            case _, "channels", channel, "threads", *rest:
                return self._threads(method, int(channel), rest, body, query)
        return None

    async def _route(self, method, path, body, query):
        match method, *path:
            case "GET", "users", "@me":
                return ME.json
            case "GET", "oauth2", "applications", "@me":
                return world.application(self.message_content)
            case "GET", "gateway", "bot":
                limit = {"remaining": self.logins_left, "reset_after": 3_600_000}
                return {
                    "url": self.gateway_url,
                    "shards": self.shards,
                    "session_start_limit": limit,
                }
            case "GET", "users", "@me", "guilds":
                guild = {"id": str(world.GUILD), "name": "Harbour"}
                return [guild | {"permissions": str(self.permissions)}] if self.in_guild else []
            case "POST", "users", "@me", "channels":
                user = ANA if int(body["recipient_id"]) == ANA.id else BEN
                return world.channel(user.dm, user)
            case "PUT", "applications", _, "commands":
                self.commands = body
                return body
            case _, "channels", channel, *rest:
                return await self._channel(method, int(channel), rest, body, query)
            case "POST", "interactions", key, token, "callback":
                return self._acknowledge(key, token, body)
            case "POST" | "PATCH", "webhooks", _, token, *_ if token not in self._unanswered:
                self.answers[token].append(body["content"])
                return world.message(self._new_id(), GENERAL, ME, body["content"])
        return self._violation(f"No such route: {method} {path}", 404, 0)

    async def _channel(self, method, channel, path, body, query):
        here = {key: m for key, m in self.messages.items() if m["channel_id"] == str(channel)}
        if method != "GET" and path[:1] == ["messages"] and (wait := self._too_fast(channel)):
            return slow_down(wait)
        match method, *path:
            case "POST", "typing":
                return web.Response(status=204)
            case "GET", "messages":
                return self._page(channel, here, query)
            case "GET", "messages", _ if self.history_hidden:
                return refuse(403, 50001, "Missing Access")
            case "POST", "messages":
                return await self._post(channel, body)
            case _, "messages", key if int(key) not in here:
                return refuse(404, 10008, "Unknown Message")
            case "GET", "messages", key:
                return here[int(key)]
            case "PATCH", "messages", key:
                here[int(key)].update(content=body["content"], edited_timestamp=world.now())
                return here[int(key)]
            case "DELETE", "messages", key:
                del self.messages[int(key)]
                return web.Response(status=204)
        return self._violation(f"No such route: {method} channels/{path}", 404, 0)

    def _described(self, key):
        owner = next((user for user in (ANA, BEN) if user.dm == key), None)
        if owner or key in world.CHANNELS:
            return world.channel(key, owner)
        return self.threads.get(key) or refuse(404, 10003, "Unknown Channel")

    def _page(self, channel, here, query):
        if channel == world.FORUM or not 1 <= int(query["limit"]) <= 100:
            return self._violation("A page of a forum, or of over 100 messages.", 400, 50035)
        if wait := self._too_fast(("pages", channel)):
            return slow_down(wait)
        older = sorted(key for key in here if key < int(query.get("before", 1 << 63)))
        if "after" in query:
            older = [key for key in older if key > int(query["after"])][: int(query["limit"])]
        page = [here[key] for key in older[::-1][: int(query["limit"])]]
        return [] if self.history_hidden else page

    def _threads(self, method, channel, path, body, query):
        match method, *path:
            case "GET", "archived", "public":
                before, limit = query.get("before", "9"), int(query["limit"])
                found = [
                    thread
                    for _, thread in sorted(self.threads.items(), reverse=True)
                    if (thread["parent_id"], thread["type"]) == (str(channel), 11)
                    and thread["thread_metadata"]["archived"]
                    and thread["thread_metadata"]["archive_timestamp"] < before
                ]
                return {"threads": found[:limit], "members": [], "has_more": len(found) > limit}
            case ("POST",) if channel == world.FORUM:
                key = self.add_thread(channel, archived=False)
                self.messages[key] = world.message(key, key, ME, body["message"]["content"])
                return self.threads[key] | {"message": self.messages[key]}
        return self._violation(f"No such route: {method} threads/{path}", 404, 0)

    async def _post(self, channel, body):
        if body.get("enforce_nonce") and body["nonce"] in self.nonces:
            return self.messages[self.nonces[body["nonce"]]]
        key, reference = self._new_id(), body.get("message_reference") or {"message_id": 0}
        self.messages[key] = world.message(key, channel, ME, body["content"])
        self.messages[key] |= {name: body[name] for name in ("components", "flags") if name in body}
        self.nonces[body.get("nonce")] = key
        await self.gateway.dispatch("MESSAGE_CREATE", self.messages[key])
        self.messages[key]["replies_to"] = int(reference["message_id"])
        if body.get("message_reference"):
            self.messages[key] |= {"type": 19, "message_reference": reference}
        return self.messages[key]

    def _too_fast(self, bucket):
        calls, now = self._calls[bucket], time.monotonic()
        if len(calls) == calls.maxlen and now < calls[0] + 5:
            self.throttled += 1
            return calls[0] + 5 - now
        calls.append(now)
        return 0

    def _acknowledge(self, key, token, body):
        if token not in self._unanswered:
            return self._violation("An interaction was acknowledged twice.", 400, 40060)
        if time.monotonic() - self._unanswered.pop(token) > 3:
            return self._violation("An interaction waited over 3 seconds.", 404, 10062)
        if body["type"] in (4, 9):
            self.answers[token].append(body["data"].get("content") or body["data"]["title"])
        return {"interaction": {"id": key, "type": 2}}

    def _violation(self, what, status, code):
        self.violations.append(what)
        return refuse(status, code, what)


async def _body(request):
    if request.content_type == "multipart/form-data":
        return json.loads((await request.post())["payload_json"])
    return await request.json() if request.can_read_body else None
