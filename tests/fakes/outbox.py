"""An `Outbox` for the platform of plain values."""

from dataclasses import replace

from bot.events import Delivered, DeliveryError, Place, Visibility
from tests.fakes.world import BOT


class FakeOutbox:
    def __init__(self, world, *places):
        self.world = world
        self.places = {place.channel: place for place in places}
        """The channels as the platform has them, whatever the bot has heard."""
        self.members = {}
        self.sent = []
        """Each message, with its place."""
        self.error = None
        self.loses_answers = 0
        self._posts = {}

    def texts(self, place=None):
        return [m.answer.text for to, m in self.sent if not place or to.channel == place.channel]

    def serves(self, space):
        return space.platform.has_dms

    async def place(self, space, channel):
        return self.places.get(channel, Place(space, channel, Visibility.EXTERNAL))

    async def destination(self, space, channel, thread):
        return replace(await self.place(space, channel), thread=thread)

    async def member(self, place, known):
        return self.members.get(known.key, replace(known, admin=True))

    async def send(self, place, message):
        if self.error:
            raise self.error
        self.sent.append((place, message))
        post = self.world.post(BOT, message.answer.text, place)
        self._posts[message.key] = Delivered((post.id,))
        if self.loses_answers:
            self.loses_answers -= 1
            raise DeliveryError("The line dropped.")
        return self._posts[message.key]

    async def find(self, place, key, since):
        return self._posts.get(key)
