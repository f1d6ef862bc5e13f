import asyncio

import httpx2
import pytest
from starlette.responses import PlainTextResponse

from adapters.api.access import ApiState
from adapters.api.app import api_app, server_app

OWNER = "the-owners-token"


class Caller(httpx2.AsyncClient):
    """A program that uses the API, in this process and with one token."""

    def __init__(self, app, token, client=("127.0.0.1", 50000)):
        super().__init__(
            transport=httpx2.ASGITransport(app, client=client),
            base_url="http://127.0.0.1",
            headers={"Authorization": f"Bearer {token}"} if token else {},
        )

    async def ok(self, method, path, body=None, **more):
        """Call a route that must succeed, and return its answer."""
        response = await self.request(method, path, json=body, **more)
        assert response.is_success, response.text
        return response.json() if response.content else None

    async def refused(self, method, path, body=None, **more):
        """Call a route that must refuse, and return the status and the field at fault."""
        response = await self.request(method, path, json=body, **more)
        assert set(response.json()["error"]) == {"code", "message", "field"}
        return response.status_code, response.json()["error"]["field"]

    async def add(self, channel, *messages, **more):
        """Add history. A bare text is Ana's."""
        said = [{"author": "Ana", "text": one} if isinstance(one, str) else one for one in messages]
        return await self.ok("POST", f"/v1/channels/{channel}/messages", {"messages": said, **more})

    async def recall(self, channel, query, **more):
        body = {"query": query, **more}
        return (await self.ok("POST", f"/v1/channels/{channel}/recall", body))["results"]

    async def context(self, channel, text, author="Ana", **more):
        body = {"author": author, "text": text, **more}
        return await self.ok("POST", f"/v1/channels/{channel}/context", body)

    async def items(self, path, **query):
        return (await self.ok("GET", path, params=query))["items"]


class Server:
    def __init__(self, world, routes):
        self.world, self._routes = world, routes
        self._build()

    async def restart(self, **sections):
        await self.world.restart(**sections)
        self._build()

    def caller(self, token=OWNER, **more):
        return Caller(self.app, token, **more)

    async def tenant(self, space, *, read_only=False):
        """Return a caller with a new token for this space."""
        _, secret = await self.tokens.create(space, read_only=read_only)
        return self.caller(secret)

    def _build(self):
        self._routes.state.state = ApiState(self.world.bot, OWNER)
        self.app = server_app(
            self._routes, PlainTextResponse("a page"), self.world.bot.settings.web
        )
        self.tokens = self.world.core.tokens


@pytest.fixture(scope="session")
def routes():
    """FastAPI takes longer to ready its routes than most tests take, so they share one app."""
    return api_app(None)


@pytest.fixture
def server(world, routes):
    return Server(world, routes)


@pytest.fixture
def api(server):
    return server.caller()


@pytest.fixture
async def working(world):
    """Keeps the worker running, as `wellkept run` does."""
    worker = asyncio.create_task(world.bot.worker.run())
    yield
    worker.cancel()
    await asyncio.wait([worker])
