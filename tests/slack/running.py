"""The real core and the real adapter, served to the stand-in."""

import asyncio

from adapters.slack.routing import TASK_NAME
from adapters.slack.serving import serve
from tests.fakes.model import text_of
from tests.fakes.slack import MENTION


class RunningBot:
    def __init__(self, world, slack):
        self.world = world
        self.slack = slack
        self.model = world.model
        self.told = []
        self.serving = None
        self._stop = asyncio.Event()

    async def start(self, slack=None, **sections):
        """Start anew on the same database, and wait until Slack can reach the bot."""
        await self.stop()
        section = {**self.slack.settings, "edit_seconds": 0, **(slack or {})}
        await self.world.restart(slack=section, **sections)
        self._stop.clear()
        ready = asyncio.get_running_loop().create_future()

        def tell(line):
            self.told.append(line)
            if "Connected" in line:
                ready.set_result(None)

        self.serving = asyncio.create_task(serve(self.world.bot, self._stop, tell))
        done, _ = await asyncio.wait([ready, self.serving], return_when=asyncio.FIRST_COMPLETED)
        if self.serving in done:
            await self.ended()

    async def stop(self):
        self._stop.set()
        if self.serving:
            await self.ended()
            await self.slack.until(lambda: not self.slack.sockets)

    async def ended(self):
        serving, self.serving = self.serving, None
        await asyncio.wait_for(serving, 20)

    async def quiet(self):
        """Wait until all that Slack has sent is dealt with."""
        while tasks := [task for task in asyncio.all_tasks() if task.get_name() == TASK_NAME]:
            await asyncio.wait(tasks)

    async def hears(self, user, channel, text, thread=None, **extra):
        message = await self.slack.write(user, channel, text, thread, **extra)
        await self.quiet()
        return message

    async def asked(self, user, channel, text, thread=None, **extra):
        """Address the bot, and return the whole of the one model request that follows."""
        before = len(self.model.prompts)
        mention = "" if channel.startswith("D") else f"{MENTION} "
        await self.hears(user, channel, mention + text, thread, **extra)
        assert len(self.model.prompts) == before + 1
        return text_of(self.model.prompts[-1])

    async def learns(self, user, channel, text, key, value):
        self.model.learns(text, key, value)
        await self.asked(user, channel, text)
        assert await self.world.idle() == []
