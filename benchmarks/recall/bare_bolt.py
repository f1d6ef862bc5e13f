"""The least that a Slack bot can do: forward each message to Claude, and post the answer."""

import asyncio
import os

from anthropic import AsyncAnthropic
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient


async def main() -> None:
    slack = AsyncWebClient(os.environ["SLACK_BOT_TOKEN"], os.environ["WELLKEPT_SLACK__API_URL"])
    app, claude = AsyncApp(client=slack), AsyncAnthropic()

    @app.event("message")
    async def forward(event, say):
        lines = [{"role": "user", "content": event["text"]}]
        asking = claude.messages.stream(model="claude-sonnet-5-6", max_tokens=1024, messages=lines)
        async with asking as stream:
            await say(await stream.get_final_text())

    await AsyncSocketModeHandler(app, os.environ["SLACK_APP_TOKEN"]).start_async()


if __name__ == "__main__":
    asyncio.run(main())
