"""Lists and searches what a group has decided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.memory.decisions import DecisionHistory, histories_of, search
from bot.operations.actor import Actor
from bot.records import Decision
from bot.services import Services
from bot.store import decisions
from bot.store.database import Session
from bot.store.threaded_reads import read_on_thread

LIST_LIMIT = 10_000


@dataclass(frozen=True, slots=True)
class Decisions:
    """Operations on the decisions that an actor may see."""

    core: Services

    async def current(self, actor: Actor, words: str = "") -> list[DecisionHistory]:
        """Return each topic's history: the latest first, or the best matches for some words."""

        async def read(session: Session) -> list[DecisionHistory]:
            if words.strip():
                return await search(session, actor.audience, words)
            return histories_of(await decisions.latest(session, actor.audience, LIST_LIMIT))

        return await read_on_thread(self.core.database, read)

    async def details(self, items: Sequence[object]) -> Mapping[int, Decision]:
        """Return who made and who owns each decision among these items, by id."""
        async with self.core.database.read() as session:
            return {found.memory.id: found for found in await decisions.details(session, items)}
