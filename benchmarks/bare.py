"""The least that a Slack bot can be, on the same SDKs. It asks the model, posts, keeps nothing.

`plain` uses Anthropic's client as it comes, and `tuned` on the faster transport that Wellkept uses.
"""

import asyncio
import os

from aiohttp import ClientSession
from anthropic import AsyncAnthropic, DefaultAioHttpClient
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient


def plain() -> None:
    asyncio.run(_serve(AsyncAnthropic()))


def tuned() -> None:
    asyncio.run(_serve(AsyncAnthropic(http_client=DefaultAioHttpClient())))


async def _serve(claude: AsyncAnthropic) -> None:
    url, token = os.environ["WELLKEPT_SLACK__API_URL"], os.environ["SLACK_BOT_TOKEN"]
    slack = AsyncWebClient(token, base_url=url, session=ClientSession())
    app = AsyncApp(client=slack)

    @app.event("message")
    async def answer(event):
        asked = [{"role": "user", "content": [{"type": "text", "text": event["text"]}]}]
        events = await claude.messages.create(
            model="claude-sonnet-5-5", max_tokens=1000, messages=asked, stream=True
        )
        deltas = [one.delta async for one in events if one.type == "content_block_delta"]
        text = "".join(delta.text for delta in deltas if delta.type == "text_delta")
        await slack.chat_postMessage(channel=event["channel"], text=text)

    await AsyncSocketModeHandler(app, os.environ["SLACK_APP_TOKEN"]).start_async()


if __name__ == "__main__":
    plain()
