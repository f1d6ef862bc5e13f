"""HTTP clients for a `World`. They call the app in this process, with no socket."""

import httpx2

from adapters.api.access import ApiState
from adapters.api.app import api_app

OWNER_TOKEN = "the-owners-token"


def api_client(world, token=OWNER_TOKEN):
    """Return a client of the API that sends this token."""
    return httpx2.AsyncClient(
        transport=httpx2.ASGITransport(api_app(ApiState(world.bot, OWNER_TOKEN))),
        base_url="http://127.0.0.1",
        headers={"Authorization": f"Bearer {token}"},
    )


async def call(client, method, path, body=None, **options):
    """Call a route that must succeed, and return its answer."""
    response = await client.request(method, path, json=body, **options)
    assert response.is_success, response.text
    return response.json() if response.content else None
