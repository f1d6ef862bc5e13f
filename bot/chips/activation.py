"""Which chips are active where, and which of them fit in the prompt."""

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


@dataclass(frozen=True, slots=True)
class ActiveChips:
    kept: tuple[Firing, ...]
    """In the order in which they first fired."""
    left_out: tuple[Firing, ...]


class Activation:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._indexes: dict[int, Index] = defaultdict(lambda: Index(database))

    async def index(self, space: Space) -> Index:
        """Return the chips that work in a space, as of its revision."""
        index = self._indexes[space.id]
        await index.catch_up(space)
        return index

    async def prepare(self, space: Space) -> None:
        """Take in a large change now, so that no reply waits for it."""
        await self._indexes[space.id].prepare(space)

    async def match(self, scene: ChannelContext, text: str) -> list[tuple[Chip, str]]:
        """Return the chips that a text would fire here, each with its keyword."""
        matcher = (await self.index(scene.space)).matcher
        found = matcher.match(text) if matcher.chips else []
        return [(chip, word) for chip, word in found if works_in(chip, scene)]

    async def fire(
        self,
        session: Session,
        scene: ChannelContext,
        matches: list[tuple[Chip, str]],
        now: datetime,
    ) -> None:
        """Make chips active. With no conversation open, they wait one idle time for one."""
        if not matches:
            return
        conversation = await conversations.open_in(session, scene.channel.id, scene.thread)
        held = conversation is not None and now < conversation.idle_at
        waits_until = None if held else now + timedelta(seconds=scene.idle_seconds)
        keywords = {chip.id: word for chip, word in sorted(matches, key=lambda one: one[0].order)}
        await active_chips.fire(session, scene.channel.id, scene.thread, keywords, now, waits_until)

    async def active(
        self, scene: ChannelContext, now: datetime, budget: int, names: Collection[str] = ()
    ) -> ActiveChips:
        """Return the chips active here, as the model reads them. `names` are those talking."""
        index = await self.index(scene.space)
        if not index.matcher.chips:
            return ActiveChips((), ())
        ids = index.always_on
        async with self._database.read(brief=True) as session:
            always = (await chips.get(session, ids)).values() if ids else ()
            fired = await active_chips.fired_in(session, scene.channel.id, scene.thread, now)
        firings = [
            *map(Firing, sorted(always, key=lambda chip: (chip.order, chip.id))),
            *(firing for firing in fired if not firing.chip.always_on),
        ]
        return within_budget(
            [
                replace(firing, chip=with_names(firing.chip, scene, names))
                for firing in firings
                if works_in(firing.chip, scene)
            ],
            budget,
        )


def works_in(chip: Chip, scene: ChannelContext) -> bool:
    return not obstacle(chip, scene)


def obstacle(chip: Chip, scene: ChannelContext) -> str:
    """Say why a chip may not be used here. Guests and outsiders hear only those meant for them."""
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
    """Fill in `{{char}}` and `{{user}}`. A group is not named, lest each turn change the prompt."""
    char = scene.settings.chat.name if scene.persona == "default" else scene.persona
    user = next(iter(names)) if len(names) == 1 else "the user"
    return replace(chip, content=filled(chip.content, char=char, user=user))


def within_budget(firings: list[Firing], budget: int) -> ActiveChips:
    """Keep those always on, then the most recently fired, the highest in order, the first named."""
    kept = set()
    for firing in sorted(firings, key=_claim, reverse=True):
        if len(firing.chip.content) <= budget:
            budget -= len(firing.chip.content)
            kept.add(firing.chip.id)
    return ActiveChips(
        tuple(firing for firing in firings if firing.chip.id in kept),
        tuple(firing for firing in firings if firing.chip.id not in kept),
    )


def _claim(firing: Firing) -> tuple[float, int, int]:
    chip = firing.chip
    priority = chip.order if chip.priority is None else chip.priority
    return firing.at.timestamp() if firing.at else inf, priority, chip.order


_MACRO = re.compile(r"\{\{ ?(char|user) ?\}\}", re.IGNORECASE)


def filled(text: str, *, char: str = "{{char}}", user: str = "{{user}}") -> str:
    """Put names in the place of the placeholders."""
    if "{{" not in text:
        return text
    return _MACRO.sub(lambda found: char if found[1].lower() == "char" else user, text)


def chips_budget(settings: ChipSettings, room: int) -> int:
    """Return the characters that chips share, where the model takes `room` in all."""
    return min(settings.active_characters, room // 4)
