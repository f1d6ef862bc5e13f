"""Three processes on PostgreSQL share the due reminders: with leases that lapse, then a kill."""

import asyncio
import time

from benchmarks.hosting.reporting import options, server_for, show
from benchmarks.schedules.senders import Stage
from tests.fakes.process import until

SPEED = 20
"""The clocks run so fast that a lease lasts 0.75 s, and ends before it is renewed."""


async def trial(url: str, reminders: int) -> dict:
    async with Stage("slack", url) as stage:
        slack, since = stage.platform, time.time()
        doomed, *_ = [stage.launch(1, since=since, speed=SPEED) for _ in range(3)]
        await until(lambda: len(slack.calls_to("auth.test")) == 3)

        slack.delays["chat.postMessage"] = 1
        for _ in range(reminders // 4):
            await stage.remind(1)
        await stage.finish()

        async def set_the_rest():
            for _ in range(reminders - reminders // 4):
                await stage.remind(1)

        slack.delays["chat.postMessage"] = 0.3
        setting = asyncio.create_task(set_the_rest())
        await until(lambda: len(slack.calls_to("chat.postMessage")) > reminders // 2)
        doomed.kill()
        await setting
        figures = await stage.finish()
        return figures | {"looked up in the history": len(slack.calls_to("conversations.history"))}


if __name__ == "__main__":
    chosen = options(__doc__, engines=(), reminders=600)
    with server_for("postgres") as (_, url):
        show("postgres", asyncio.run(trial(url, chosen.reminders)))
