"""What an export holds, for the host to choose from. No private channel or DM is named."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from bot.audience import Reach
from bot.events import Platform, Visibility
from bot.importing.contents import Export
from bot.importing.destinations import Destinations
from bot.importing.running import ShowProgress, survey_of
from bot.operations.learning_cost import summary_price
from bot.services import Services
from bot.store import places
from bot.text.cleaning import counted, one_line, shortened

CHOICES_LIMIT = 1000


class Choice(NamedTuple):
    """One channel, or several that are chosen together."""

    name: str
    keys: Sequence[str]
    messages: int
    private: bool = False


@dataclass(frozen=True, slots=True)
class Preview:
    """An export that has been read once, and is not damaged."""

    export_name: str
    platform: Platform
    choices: Sequence[Choice]
    """The largest first."""
    in_dms: int
    """Messages that are never imported."""
    first: datetime | None
    last: datetime | None
    origin: str
    """The server or workspace that the file names, in words. Empty if it names none."""
    origin_is_known: bool
    summary_price: float | None
    """Dollars for a thousand messages."""

    @property
    def messages(self) -> int:
        return sum(choice.messages for choice in self.choices)


async def preview_of(core: Services, export: Export, show: ShowProgress) -> Preview:
    """Read a whole export, and store nothing."""
    survey = await survey_of(export, show)
    destinations = Destinations(core.settings, export.platform, None, None, ())
    counts: dict[Visibility, Counter[str]] = {visibility: Counter() for visibility in Visibility}
    async with core.database.read() as session:
        for exported, count in survey.channels.items():
            visibility = _visibility_of(exported.reach)
            original = await destinations.original(session, exported)
            if original and not original.unconfirmed and visibility is Visibility.PUBLIC:
                visibility = original.visibility
            counts[visibility][exported.key] += count
        origins = {c.space: c.space_name or c.space for c in survey.channels if c.space}
        stored = await places.spaces_on(session, export.platform)
    known = {space.key: space.name for space in stored if space.key in origins}
    titles = {channel.key: channel.name for channel in survey.channels}
    public = counts[Visibility.PUBLIC].most_common()
    choices = [
        Choice(_short(titles[key]) or "Untitled", [key], count)
        for key, count in public[:CHOICES_LIMIT]
    ]
    choices += _together(dict(public[CHOICES_LIMIT:]), "smaller one", private=False)
    closed = counts[Visibility.PRIVATE] + counts[Visibility.EXTERNAL]
    choices += _together(closed, "private or shared channel", private=True)
    return Preview(
        export.name,
        export.platform,
        choices,
        counts[Visibility.DM].total(),
        survey.earliest,
        survey.latest,
        _short(", ".join(known.get(key) or name for key, name in origins.items())),
        bool(known),
        summary_price(core),
    )


def _visibility_of(reach: Reach) -> Visibility:
    return Visibility.PUBLIC if reach is Reach.CONFINED else Visibility(reach)


def _together(counts: dict[str, int], what: str, *, private: bool) -> list[Choice]:
    choice = Choice(counted(len(counts), what), list(counts), sum(counts.values()), private)
    return [choice] if counts else []


def _short(name: str) -> str:
    return shortened(one_line(name), 100)
