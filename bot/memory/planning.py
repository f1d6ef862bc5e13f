"""Plans a deletion with no lock held, since a long history takes seconds to trace.

Others keep writing meanwhile. Their new replies are checked and added to the plan. If anything else
touches what the plan has read, the plan is thrown away.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from bot.memory.cascade import DeletionCascade
from bot.store import watermarks
from bot.store.database import Database, Session
from bot.store.threaded_reads import read_on_thread
from bot.store.watermarks import Watermark

Planner = Callable[[Session, DeletionCascade], Awaitable[object]]
"""Adds the first items to a cascade. It only reads, and may be run more than once."""

_CATCH_UPS = 2
"""Each has fewer new replies to check, which leaves next to none for the transaction."""


@dataclass(slots=True)
class Draft:
    """A plan that was complete at a watermark."""

    cascade: DeletionCascade
    mark: Watermark

    async def catch_up(self, session: Session, mark: Watermark | None = None) -> bool:
        """Bring the plan up to date, and move it to this session. Return False if it is stale.

        Outside a write transaction, `mark` must be given.
        """
        old, self.mark = self.mark, mark or await watermarks.current(session)
        self.cascade.move_to(session)
        if self.mark == old:
            return True
        if (
            await watermarks.restatements_changed(session, old)
            or self.cascade.has_read(await watermarks.changed_after(session, old))
            or self.cascade.affects(await watermarks.built_on_after(session, old))
        ):
            return False
        self.cascade.add_messages(await watermarks.messages_after(session, old))
        await self.cascade.follow()
        return True


async def planned(session: Session, planner: Planner) -> DeletionCascade:
    """Return the complete plan."""
    await planner(session, cascade := DeletionCascade(session))
    await cascade.follow()
    return cascade


async def drafted(database: Database, planner: Planner) -> Draft | None:
    """Plan on a thread. Return None if the plan is already stale."""
    mark = await _settled_mark(database)
    draft = Draft(await read_on_thread(database, partial(planned, planner=planner)), mark)
    for _ in range(_CATCH_UPS):
        catch_up = partial(draft.catch_up, mark=await _settled_mark(database))
        if not await read_on_thread(database, catch_up):
            return None
    return draft


async def _settled_mark(database: Database) -> Watermark:
    async with database.read() as session:
        mark = await watermarks.current(session)
    await database.wait_for_writes()
    return mark
