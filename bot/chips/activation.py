"""Decides which chips are active in a channel and fit in the prompt, and fills in their macros."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from math import inf

from bot.chips.index import Index
from bot.config.chips import ChipSettings
from bot.context import ChannelContext
from bot.records import Chip, Firing, Space
from bot.store import active_chips, chips, conversations
from bot.store.database import Database, Session

_MACRO = re.compile(r"\{\{ ?(char|user) ?\}\}", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ActiveChips:
    """The active chips, split by whether they fit the budget."""

    kept: tuple[Firing, ...]
    """In the order in which they first fired."""
    left_out: tuple[Firing, ...]


class Activation:
    """Matches messages against a space's chips, and tracks which are active."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._indexes: dict[int, Index] = defaultdict(lambda: Index(database))

    async def index(self, space: Space, *, for_reply: bool = False) -> Index:
        """Return the chips that work in a space, as of its revision."""
        index = self._indexes[space.id]
        await index.catch_up(space, for_reply=for_reply)
        return index

    async def prepare(self, space: Space) -> None:
        """Load a large change now, so that no reply waits for it."""
        await self._indexes[space.id].prepare(space)

    async def close(self) -> None:
        for index in list(self._indexes.values()):
            await index.close()

    async def match(self, scene: ChannelContext, text: str) -> list[tuple[Chip, str]]:
        """Return the chips that a text would fire here, each with its keyword."""
        matcher = (await self.index(scene.space, for_reply=True)).matcher
        found = matcher.match(text) if matcher.chips else []
        return [(chip, word) for chip, word in found if works_in(chip, scene)]

    async def fire(
        self,
        session: Session,
        scene: ChannelContext,
        matches: list[tuple[Chip, str]],
        now: datetime,
    ) -> None:
        """Activate chips. If no conversation is open, they wait for one until the idle timeout."""
        if not matches:
            return
        conversation = await conversations.open_in(session, scene.channel.id, scene.thread)
        is_open = conversation is not None and now < conversation.idle_at
        waits_until = None if is_open else now + timedelta(seconds=scene.idle_seconds)
        keywords = {chip.id: word for chip, word in sorted(matches, key=lambda pair: pair[0].order)}
        await active_chips.fire(session, scene.channel.id, scene.thread, keywords, now, waits_until)

    async def active(
        self,
        scene: ChannelContext,
        now: datetime,
        budget: int,
        names: Collection[str] = (),
        matches: Collection[tuple[Chip, str]] = (),
    ) -> ActiveChips:
        """Return the active chips with macros filled in. `names` are the people talking.

        `matches` count as if they had just fired.
        """
        index = await self.index(scene.space, for_reply=True)
        if not index.matcher.chips:
            return ActiveChips((), ())
        ids = index.always_on
        async with self._database.read(brief=True) as session:
            always = (await chips.get(session, ids)).values() if ids else ()
            fired = await active_chips.fired_in(session, scene.channel.id, scene.thread, now)
        latest = {firing.chip.id: firing for firing in fired}
        for chip, word in sorted(matches, key=lambda pair: pair[0].order):
            latest[chip.id] = Firing(chip, word, now)
        firings = [
            *(
                latest.get(chip.id, Firing(chip))
                for chip in sorted(always, key=lambda chip: (chip.order, chip.id))
            ),
            *(firing for firing in latest.values() if not firing.chip.always_on),
        ]
        usable = (firing for firing in firings if works_in(firing.chip, scene))
        named = [replace(firing, chip=with_names(firing.chip, scene, names)) for firing in usable]
        return within_budget(named, budget)


def works_in(chip: Chip, scene: ChannelContext) -> bool:
    return not obstacle(chip, scene)


def obstacle(chip: Chip, scene: ChannelContext) -> str:
    """Return why a chip cannot be used here, or "". Guests get only their channel's chips."""
    if chip.disabled:
        return "it is disabled"
    if chip.space_id != scene.space.id and not (chip.is_global and scene.place.is_spaceless):
        return "it is not global"
    if chip.channels:
        is_listed = scene.place.channel in chip.channels or scene.place.parent in chip.channels
        return "" if is_listed else "it is limited to other channels"
    if not scene.sees_space:
        return "guests or outsiders may read this channel, so only chips limited to it work here"
    return ""


def with_names(chip: Chip, scene: ChannelContext, names: Collection[str]) -> Chip:
    """Fill in `{{char}}` and `{{user}}`. A group is not named, to keep the prompt stable."""
    user = next(iter(names)) if len(names) == 1 else "the user"
    return replace(chip, content=filled(chip.content, char=scene.bot_name, user=user))


def within_budget(firings: list[Firing], budget: int) -> ActiveChips:
    """Fill the budget: by recency, priority, order and position. Chips that never fired go last."""
    kept = set()
    for firing in sorted(firings, key=_rank, reverse=True):
        if len(firing.chip.content) <= budget:
            budget -= len(firing.chip.content)
            kept.add(firing.chip.id)
    return ActiveChips(
        tuple(firing for firing in firings if firing.chip.id in kept),
        tuple(firing for firing in firings if firing.chip.id not in kept),
    )


def _rank(firing: Firing) -> tuple[float, int, int]:
    chip = firing.chip
    priority = chip.order if chip.priority is None else chip.priority
    return firing.at.timestamp() if firing.at else -inf, priority, chip.order


def filled(text: str, *, char: str = "{{char}}", user: str = "{{user}}") -> str:
    if "{{" not in text:
        return text
    return _MACRO.sub(lambda found: char if found[1].lower() == "char" else user, text)


def chips_budget(settings: ChipSettings, room: int) -> int:
    """Return the character budget for chips, in a prompt of `room` characters."""
    return min(settings.active_characters, room // 4)
