"""Defines which memories are visible where.

A memory enters a prompt only if everyone who can read the reply could read its source. Each
message and memory gets a `Reach` when written, and its channel is checked again when read; the
narrower wins. `bot.store.audience_filter` turns an `Audience` into the filter that every read uses.
"""

from dataclasses import dataclass, replace
from enum import StrEnum

from bot.events import Visibility


class Reach(StrEnum):
    """The widest audience that a message or memory may ever have."""

    DM = "dm"
    PRIVATE = "private"
    EXTERNAL = "external"
    CONFINED = "confined"
    """Written in a public channel but limited to it, such as a story."""
    PUBLIC = "public"


def reach_of(visibility: Visibility, *, story: bool = False) -> Reach:
    """Return the reach of new content in a channel."""
    return Reach.CONFINED if story and visibility is Visibility.PUBLIC else Reach(visibility)


def own_channel_reaches(visibility: Visibility) -> frozenset[Reach]:
    """Return the reaches that a channel may read from its own past. Opening it reveals nothing."""
    match visibility:
        case Visibility.PRIVATE:
            return frozenset(Reach) - {Reach.DM}
        case Visibility.PUBLIC:
            return frozenset({Reach.PUBLIC, Reach.CONFINED})
        case _:
            return frozenset({Reach(visibility)})


@dataclass(frozen=True, slots=True)
class Audience:
    """Describes what the readers of one reply may see."""

    channel_id: int
    home_reaches: frozenset[Reach]
    """The reaches visible from this channel itself."""
    open_space_id: int | None
    """The space whose public channels are visible. None if guests or outsiders can read."""
    confidant_id: int | None
    """The only reader, if there is just one. Their DMs and own memories are visible."""
    speaker_id: int | None
    """Whose "for me" notes apply."""
    denied: frozenset[str] = frozenset()
    """The identities and roles whose facts and notes are not used."""

    def alone(self) -> "Audience":
        """Return the audience of an answer that only the speaker sees."""
        return replace(self, confidant_id=self.speaker_id)

    def public(self) -> "Audience":
        """Return the part of this audience that is the same for each full member of its space."""
        return replace(
            self, channel_id=0, home_reaches=frozenset(), confidant_id=None, speaker_id=None
        )
