"""Says in plain words where a memory comes from, and where it may be used."""

from collections.abc import Sequence

from bot.audience import Reach, heard_at_home
from bot.events import Platform, Visibility
from bot.records import Channel, Memory, Space
from bot.text.cleaning import excerpt, listed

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
    elif memory.reach is not Reach.DM and memory.reach in heard_at_home(channel.visibility):
        places.insert(0, channel_words(channel))
    if here.platform.has_dms and (memory.own_words or memory.reach is Reach.DM):
        places.append("your DMs")
    return (listed(places) or "no channel") + (" only" if places == ["your DMs"] else "")
