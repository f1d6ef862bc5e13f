"""Deletes the rows of a large deletion a few at a time, so that others can write in between.

Its first transaction hides them all and queues a job, which finishes the work after a crash.
"""

from dataclasses import dataclass

from bot.clock import Clock
from bot.recall.search import Recall
from bot.records import Message
from bot.store import conversations, jobs, pending_deletions, removal
from bot.store.database import Database, Session

STEP = 200
"""The most items that one transaction deletes."""


@dataclass(frozen=True, slots=True)
class DeletionSteps:
    """Works through the pending deletions. Any number of tasks and processes may do so at once."""

    database: Database
    recall: Recall
    clock: Clock

    async def any_left(self) -> bool:
        async with self.database.read(brief=True) as session:
            return await pending_deletions.any_left(session)

    async def finish(self) -> None:
        """Return once no deletion is pending."""
        while await self.any_left():
            async with self.database.write() as session:
                await self._step(session)
            await self.recall.catch_up()

    async def _step(self, session: Session) -> None:
        items = await pending_deletions.take(session, STEP)
        await removal.delete(session, items)
        touched = {item.conversation_id for item in items if isinstance(item, Message)}
        await conversations.drop_emptied(session, touched)
        await conversations.archive_anew(session, touched, self.clock())

    async def finish_in(self, session: Session) -> None:
        """Delete all that is pending in the caller's transaction."""
        while await pending_deletions.any_left(session):
            await self._step(session)

    async def run(self, subject: int, *, thorough: bool) -> None:
        """Do a queued job's work, unless it is done. Its deletion and a worker may both try."""
        async with self.database.exclusive(f"deleting:{subject}"):
            async with self.database.read() as session:
                if not await jobs.find(session, jobs.DELETE, subject):
                    return
            await self.finish()
            await self.database.scrub(thorough=thorough)
            async with self.database.write() as session:
                await jobs.cancel(session, jobs.DELETE, subject)

    async def resume(self, job: jobs.Job) -> None:
        """Finish after a crash. It may have been an erasure, so the scrub is thorough."""
        await self.run(job.subject, thorough=True)
