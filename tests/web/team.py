"""A server in which the same things happen in public, in a private channel and in a DM."""

from dataclasses import replace
from datetime import timedelta

from bot.events import HistoryPage, Incoming, Post, Visibility
from bot.operations.history import HistoryPost, store_history
from tests.fakes.files import attached
from tests.fakes.world import ADMIN, ANA, BEN, GENERAL, channel, dm

STAFF = channel("staffroom", Visibility.PRIVATE)
OPENED = channel("opened")
"""It was private when it was written in."""
SECRETS = ("staffroom", "quillfish", "marmot", "narwhal", "ocelot", "dm-1")


async def team_life(world):
    """Only "lighthouse" is public. Return the address of the server's pages."""
    was_private = replace(OPENED, visibility=Visibility.PRIVATE)
    places = {"lighthouse": GENERAL, "quillfish": STAFF, "marmot": dm(ANA), "narwhal": was_private}
    for word, place in places.items():
        world.model.decides(f"go with {word}", topic=f"Vendor {word}", outcome=f"Use {word}")
        await world.say(ANA, f"For the vendor, let's go with {word}", place)
        await world.say(ANA if word == "marmot" else BEN, "Agreed", place)
        await world.run(ANA, f"/remember The vendor's password hint is {word} for=everyone", place)
        await world.run(ANA, "/remember", place, file=attached(f"{word}.txt", word.encode()))
        await world.run(ADMIN, "/wellkept digest every=monday", place)
    await world.run(ANA, "/remember My vendor is ocelot for=me")
    await world.run(ANA, "/wellkept remind Call ocelot at=3d")
    await world.change_channel(OPENED)
    assert await world.idle() == []
    return await space_url(world)


async def space_url(world, place=GENERAL):
    return f"/spaces/{(await world.core.directory.scene(place)).space.id}"


async def store_past(world, place, *ages):
    """Store a message of Ana's for each age, in days."""
    scene, now = await world.core.directory.scene(place), world.clock()
    posts = [
        HistoryPost(Post(f"past-{at}", ANA, "Hello", now - timedelta(days=age)))
        for at, age in enumerate(ages)
    ]
    async with world.database.write() as session:
        await store_history(session, scene, posts, now)


class Source:
    """The world's posts as a `HistorySource` that can be learned from."""

    def __init__(self, world, *places):
        self.world, self.places = world, {place.channel: place for place in places}
        self.announced = []
        self.error = None

    def serves(self, space):
        return True

    async def public_channels(self, space):
        return list(self.places.values())

    async def place(self, space, key):
        return self.places[key]

    async def announce(self, place, text):
        self.announced.append(place.channel)

    async def page(self, place, period, cursor="", *, background=False):
        if self.error:
            raise self.error
        posts = (post for post in self.world.posts[place.channel, ""] if post.sent_at in period)
        return HistoryPage([Incoming(place, post, False) for post in posts], covers=period)
