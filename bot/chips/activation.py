"""Which chips are active where, and which of them fit in the prompt."""

import asyncio
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.chips.chip import Chip, Firing
from bot.chips.matching import Matcher
from bot.config.chips import ChipSettings
from bot.records import Space
from bot.scene import Scene
from bot.store import chips, conversations
from bot.store.database import Database, Session


@dataclass(frozen=True, slots=True)
class ActiveChips:
    kept: tuple[Firing, ...]
    """In the order in which they first fired."""
    left_out: tuple[Firing, ...]


@dataclass(frozen=True, slots=True)
class _Compiled:
    revision: int
    matcher: Matcher
    always_on: tuple[Chip, ...]


class Activation:
    def __init__(self, database: Database, settings: ChipSettings) -> None:
        self._database = database
        self._settings = settings
        self._compiled: dict[int, _Compiled] = {}

    async def match(self, scene: Scene, text: str) -> list[tuple[Chip, str]]:
        """Return the chips that a text would fire here, each with its keyword."""
        matcher = (await self._compile(scene.space)).matcher
        return [(chip, word) for chip, word in matcher.match(text) if works_in(chip, scene)]

    async def fire(
        self, session: Session, scene: Scene, matches: list[tuple[Chip, str]], now: datetime
    ) -> None:
        """Make chips active. With no conversation open, they wait one idle time for one."""
        if not matches:
            return
        conversation = await conversations.open_in(session, scene.channel.id, scene.thread)
        held = conversation is not None and now < conversation.idle_at
        waits_until = None if held else now + timedelta(seconds=scene.idle_seconds)
        keywords = {chip.id: keyword for chip, keyword in matches}
        await chips.fire(session, scene.channel.id, scene.thread, keywords, now, waits_until)

    async def active(self, scene: Scene, now: datetime, room: int | None = None) -> ActiveChips:
        """Return the chips active here. `room` lowers the budget, for a model with little."""
        always = [Firing(chip) for chip in (await self._compile(scene.space)).always_on]
        async with self._database.read() as session:
            fired = await chips.fired_in(session, scene.channel.id, scene.thread, now)
        firings = [*always, *(firing for firing in fired if not firing.chip.always_on)]
        budget = self._settings.active_characters
        return within_budget(
            [firing for firing in firings if works_in(firing.chip, scene)],
            min(budget, room or budget),
        )

    async def _compile(self, space: Space) -> _Compiled:
        compiled = self._compiled.get(space.id)
        if compiled is None or compiled.revision < space.chips_revision:
            async with self._database.read() as session:
                found = await chips.in_space(session, space.id)
            compiled = _Compiled(
                space.chips_revision,
                await asyncio.to_thread(Matcher, found),
                tuple(chip for chip in found if chip.always_on),
            )
            self._compiled[space.id] = compiled
        return compiled


def works_in(chip: Chip, scene: Scene) -> bool:
    """Tell whether a chip may be used here. Guests and outsiders hear only those meant for them."""
    if chip.disabled:
        return False
    if chip.channels:
        return scene.place.channel in chip.channels or scene.place.parent in chip.channels
    return scene.hears_space


def within_budget(firings: list[Firing], budget: int) -> ActiveChips:
    """Keep those always on, then the most recently fired; within one message, the first named."""
    kept = set()
    for firing in sorted(firings, key=lambda one: -one.at.timestamp() if one.at else -float("inf")):
        if len(firing.chip.content) <= budget:
            budget -= len(firing.chip.content)
            kept.add(firing.chip.id)
    return ActiveChips(
        tuple(firing for firing in firings if firing.chip.id in kept),
        tuple(firing for firing in firings if firing.chip.id not in kept),
    )
