"""What the Claude and OpenAI stand-ins share: a script of answers and a log of requests.

    async with FakeClaude() as claude:       # plain `with` serves from a thread, for blocking code
        claude.script("Hello.", Fault(529), Answer("Half", ending="dropped"))
        claude.answer = lambda request: {"facts": []} if request.schema else "Hi."
        ...                                  # point a client at claude.url, with claude.key
        assert "bees" not in claude.requests[-1].text

Scripted answers go first, in order. After them `answer` decides, and it may be async. Where it
returns None, the answer is "Noted." or the smallest instance of the schema that was asked for.
"""

import asyncio
import inspect
import json
import re
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from aiohttp import web

TOOL_KEYWORDS = {"type", "title", "description", "default", "enum", "const", "format", "pattern"}
TOOL_KEYWORDS |= {
    "properties",
    "required",
    "additionalProperties",
    "items",
    "anyOf",
    "$ref",
    "$defs",
}
TOOL_KEYWORDS |= {"minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"}


@dataclass(frozen=True)
class Call:
    """The model's wish to run a tool. `arguments` may be raw text, to send broken JSON."""

    name: str
    arguments: dict | str = field(default_factory=dict)

    @property
    def json(self):
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


@dataclass(frozen=True)
class Answer:
    """An answer in full detail. A list as `text` gives the exact chunks of the stream."""

    text: str | list[str] = ""
    calls: tuple[Call, ...] = ()
    ending: Literal["done", "length", "refusal", "paused", "early", "dropped", "error", "hang"] = (
        "done"
    )
    """`early` ends the stream cleanly but too soon, `dropped` breaks the connection, `error` puts
    an error inside the 200, and `hang` goes silent."""
    delay: float = 0
    """Seconds before the first byte."""
    chunk_delay: float = 0
    web: tuple = ()
    """Claude only: the steps of claude_web.py that come before `text`."""

    @property
    def chunks(self):
        if isinstance(self.text, list):
            return self.text
        return [self.text[start : start + 12] for start in range(0, len(self.text), 12)]


@dataclass(frozen=True)
class Fault:
    """An HTTP error. The SDKs try 429 and 5xx three times in all, unless `retry` is false."""

    status: int
    message: str = "Something went wrong."
    retry: bool = True
    retry_after: float = 0.001


class RejectedError(Exception):
    """The request breaks a rule of the real service."""

    def __init__(self, message, status=400):
        self.fault = Fault(status, message)


def require(condition, message, status=400):
    if not condition:
        raise RejectedError(message, status)


@dataclass(frozen=True)
class Request:
    """One accepted request, read the same way for either service."""

    body: dict
    headers: dict
    system: str
    messages: list[tuple[str, str]]
    """Role and text. Blocks are joined by a blank line, and tool results count as text."""
    schema: dict | None
    tools: list[str]

    @property
    def model(self):
        return self.body["model"]

    @property
    def last(self):
        return self.messages[-1][1]

    @property
    def text(self):
        """Every word that the model was shown."""
        return "\n\n".join([self.system, *(text for _, text in self.messages)])


def smallest_instance(schema, root=None):
    root = root or schema
    if "$ref" in schema:
        return smallest_instance(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "const" in schema:
        return schema["const"]
    if "enum" in schema:
        return schema["enum"][0]
    if "anyOf" in schema:
        return smallest_instance(schema["anyOf"][-1], root)
    match schema["type"]:
        case "object":
            fields = schema.get("properties", {})
            return {key: smallest_instance(fields[key], root) for key in schema.get("required", [])}
        case "array":
            return [smallest_instance(schema["items"], root)] * schema.get("minItems", 0)
        case "string":
            dates = {"date": "2025-01-01", "date-time": "2025-01-01T00:00:00Z"}
            return dates.get(schema.get("format"), "Noted.")
        case kind:
            return {"integer": 1, "number": 1, "boolean": False, "null": None}[kind]


def check_tool(name, schema, where):
    """The rules that the strictest provider has for a tool."""
    require(re.fullmatch(r"[\w-]{1,64}", name, re.ASCII), f"{where}.name: does not match")
    require(schema.get("type") == "object", f"{where}.input_schema.type: must be object")
    combined = schema.keys() & {"oneOf", "allOf", "anyOf"}
    require(not combined, f"{where}.input_schema: does not support {combined} at the top level")
    pending = [schema]
    while pending:
        node = pending.pop()
        unknown = node.keys() - TOOL_KEYWORDS
        require(not unknown, f"{where}.input_schema: unknown keywords {sorted(unknown)}")
        require(node.get("type") != "array" or "items" in node, f"{where}: array has no items")
        pending += [*node.get("properties", {}).values(), *node.get("$defs", {}).values()]
        pending += [*node.get("anyOf", []), *([node["items"]] if "items" in node else [])]


def count_tokens(text):
    return -(-len(text) // 4)


class ModelServer:
    """A subclass supplies `routes`, `read`, `events`, `error_event` and `error_body`."""

    def __init__(self, answer=None, *, key, delay=0):
        self.answer = answer
        self.key = key
        self.delay = delay
        self.requests = []
        self.rejected = []
        """The reason for each request that broke a rule."""
        self.refuses = None
        """Every request that holds these words is refused, as the real classifiers do."""
        self._script = deque()

    def script(self, *answers):
        """Queue answers: text, a dict to send as JSON, a `Call`, an `Answer` or a `Fault`."""
        self._script.extend(answers)

    async def __aenter__(self):
        app = web.Application(client_max_size=32 * 2**20, middlewares=[self._guard])
        app.add_routes(self.routes())
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.origin = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._loop.run_until_complete(self.__aenter__())
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self.__aexit__(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @web.middleware
    async def _guard(self, http, handler):
        try:
            bearer = http.headers.get("Authorization", "").removeprefix("Bearer ")
            key = http.headers.get("X-Api-Key", bearer)
            require(self.key in (None, key), f"Invalid API key: {key}", 401)
            return await handler(http)
        except RejectedError as error:
            self.rejected.append(error.fault.message)
            return self._fail(error.fault)

    def _fail(self, fault):
        headers = {"retry-after-ms": str(fault.retry_after * 1000)}
        if not fault.retry:
            headers["x-should-retry"] = "false"
        return web.json_response(self.error_body(fault), status=fault.status, headers=headers)

    async def complete(self, http):
        require(http.content_type == "application/json", "The body must be sent as JSON.", 415)
        request = self.read(await http.json(), {k.lower(): v for k, v in http.headers.items()})
        require(request.body.get("stream"), "This stand-in only streams.")
        self.requests.append(request)
        answer = await self._decide(request)
        if isinstance(answer, Fault):
            return self._fail(answer)
        await asyncio.sleep(self.delay + answer.delay)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        with suppress(ConnectionError):
            await response.prepare(http)
            await self._send(http, response, request, answer)
        return response

    async def _send(self, http, response, request, answer):
        content, closing = self.events(request, answer)
        for event in content:
            await response.write(event.encode())
            await asyncio.sleep(answer.chunk_delay)
        match answer.ending:
            case "dropped":
                http.transport.close()
            case "error":
                await response.write(self.error_event().encode())
            case "hang":
                await asyncio.Event().wait()
            case "done" | "length" | "refusal" | "paused":
                await response.write("".join(closing).encode())

    async def _decide(self, request):
        if self.refuses and self.refuses in request.text:
            return Answer(ending="refusal")
        answer = self._script.popleft() if self._script else self.answer and self.answer(request)
        if inspect.isawaitable(answer):
            answer = await answer
        if answer is None:
            answer = smallest_instance(request.schema) if request.schema else "Noted."
        match answer:
            case dict():
                return Answer(json.dumps(answer, ensure_ascii=False))
            case str():
                return Answer(answer)
            case Call():
                return Answer(calls=(answer,))
        return answer
