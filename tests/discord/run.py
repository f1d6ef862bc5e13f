"""`serve` at work against the stand-in, with all that it has told the host."""

import asyncio

from adapters.discord.serving import serve


class Run:
    def __init__(self, world, service):
        self.world, self.service = world, service
        self.told, self.stop = [], asyncio.Event()

    async def start(self, sections=None, **changes):
        discord = self.service.settings | {"edit_seconds": 0} | changes
        await self.world.restart(discord=discord, **sections or {})
        self.stop.clear()
        self.task = asyncio.create_task(serve(self.world.bot, self.stop, self.tell))

    def tell(self, sentence):
        self.told.append(sentence)
        self.service.changed.set()

    async def hear(self, words):
        await self.service.until(lambda: words in "\n".join(self.told))

    async def finish(self):
        self.stop.set()
        await self.task

    @property
    def state(self):
        return next(f for f in self.world.bot.connections.all() if f.subject == "Discord")
