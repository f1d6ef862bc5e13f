"""Shares a memory with a space, or limits it to DMs. Only its owner may do so."""

from collections.abc import Sequence

from bot.audience import Reach, own_channel_reaches
from bot.errors import InputError
from bot.events import DISCORD_DMS, Platform, Visibility
from bot.records import Channel, Memory, Space
from bot.store import memories, places
from bot.store.database import Database
from bot.text.cleaning import excerpt, listed


class Sharing:
    """Changes a memory's audience."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def spaces_of(self, person_id: int) -> list[Space]:
        """Return the servers and workspaces in which a person has talked with the bot."""
        async with self._database.read() as session:
            spaces = await places.spaces_of(session, person_id)
        return [space for space in spaces if space.key != DISCORD_DMS.key]

    async def share(self, own: Sequence[Memory], space: Space) -> None:
        async with self._database.write() as session:
            await memories.share(session, _movable(own), space.id)

    async def keep_to_dms(self, own: Sequence[Memory]) -> None:
        async with self._database.write() as session:
            await memories.keep_to_dms(session, _movable(own))


def _movable(own: Sequence[Memory]) -> list[int]:
    if not all(memory.own_words for memory in own):
        raise InputError("That note has other people's words, so it must stay in its channel.")
    return [memory.id for memory in own]


_SPACE_WORDS = {
    Platform.DISCORD: "server",
    Platform.SLACK: "workspace",
    Platform.LOCAL: "project",
    Platform.API: "space",
}


def space_word(space: Space) -> str:
    return _SPACE_WORDS[space.platform]


def channel_words(channel: Channel) -> str:
    if channel.visibility is Visibility.DM:
        return "a DM"
    return f"#{excerpt(channel.name, 40)}" if channel.name else "one channel"


def usable_in(memory: Memory, channel: Channel, here: Space, shared: Sequence[str] = ()) -> str:
    """Return the end of the sentence "It may be used in ..."."""
    places = [excerpt(name, 40) or f"a {space_word(here)}" for name in shared]
    if memory.reach is Reach.PUBLIC and channel.visibility is Visibility.PUBLIC:
        whole = f"all of this {space_word(here)}"
        places.insert(0, whole if channel.space_id == here.id else "the space that it is from")
    elif memory.reach is not Reach.DM and memory.reach in own_channel_reaches(channel.visibility):
        places.insert(0, channel_words(channel))
    if here.platform.has_dms and (memory.own_words or memory.reach is Reach.DM):
        places.append("your DMs")
    return (listed(places) or "no channel") + (" only" if places == ["your DMs"] else "")
