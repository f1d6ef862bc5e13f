"""Who may hear what.

A memory enters a prompt only if everyone who can read the reply could read its source. Each
message and memory is stamped with a `Reach` when it is written, and its channel is checked again
when it is read; the narrower wins. An `Audience` says what a reply's readers may hear, and
`bot.store.audience_filter` turns that into the one filter that every read passes.
"""

from dataclasses import dataclass, replace
from enum import StrEnum

from bot.events import Visibility


class Reach(StrEnum):
    """The stamp on a message or memory: how far it may ever travel."""

    DM = "dm"
    PRIVATE = "private"
    EXTERNAL = "external"
    CONFINED = "confined"
    """Written in a public channel, but for that channel alone, as a story is."""
    PUBLIC = "public"


def reach_of(visibility: Visibility, *, story: bool = False) -> Reach:
    """Return the stamp for what is written in a channel now."""
    return Reach.CONFINED if story and visibility is Visibility.PUBLIC else Reach(visibility)


def own_channel_reaches(visibility: Visibility) -> frozenset[Reach]:
    """Return the stamps that a channel may hear of its own past: none from before it was opened."""
    match visibility:
        case Visibility.PRIVATE:
            return frozenset(Reach) - {Reach.DM}
        case Visibility.PUBLIC:
            return frozenset({Reach.PUBLIC, Reach.CONFINED})
        case _:
            return frozenset({Reach(visibility)})


@dataclass(frozen=True, slots=True)
class Audience:
    """The readers of one reply, in terms of what they may hear."""

    channel_id: int
    home_reaches: frozenset[Reach]
    """The stamps heard from this channel itself."""
    open_space_id: int | None
    """The space whose public channels are heard. None when guests or outsiders are reading."""
    confidant_id: int | None
    """The only reader, if there is just one. Their DMs and their own memories are heard."""
    speaker_id: int | None
    """Whose "for me" notes apply."""

    def alone(self) -> "Audience":
        """Return the audience of an answer that only the speaker sees."""
        return replace(self, confidant_id=self.speaker_id)
