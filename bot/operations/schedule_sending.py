"""Sends the reminders and digests that are due, each once.

An attempt is recorded with a key before the message is sent, and the message carries that key.
If a schedule still has an attempt when its job runs, the platform's history says whether the
message went out.
"""

import asyncio
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from secrets import token_hex

from bot.access import admits_place, denied_members
from bot.audience import own_channel_reaches
from bot.command_names import renamed
from bot.context import SpeakerContext
from bot.errors import NotAllowedError, StorageError, report_error
from bot.events import (
    Delivered,
    DeliveryError,
    Outbox,
    Outgoing,
    SpaceKey,
    Speaker,
    UnreadableError,
)
from bot.operations.digests import Digests, Draft
from bot.records import Mode
from bot.schedules import wording
from bot.schedules.schedule import Schedule, ScheduleKind, State
from bot.services import Services
from bot.store import jobs, members, people, places, schedules, tombstones
from bot.store.database import Session
from bot.store.jobs import Job

AT_ONCE = {ScheduleKind.REMINDER: 8, ScheduleKind.DIGEST: 2}
TRIES = {ScheduleKind.REMINDER: 300, ScheduleKind.DIGEST: 6}
"""A reminder is tried for a day. A digest's tries may cost money, and the next one covers it."""
FIRST_PAUSE = timedelta(seconds=5)
LONGEST_PAUSE = timedelta(minutes=5)
CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class ScheduleSender:
    """Runs the jobs of reminders and digests."""

    core: Services
    digests: Digests

    async def due(self, kind: ScheduleKind, session: Session, limit: int) -> list[int]:
        """Return the due jobs of the spaces that this process is connected to."""
        now, skip = self.core.clock(), set[int]()
        while True:
            found = await schedules.due_jobs(session, kind, now, skip, limit)
            others = {id_ for _, id_, space in found if not self.core.outboxes.serving(space)}
            if not others:
                return [job_id for job_id, _, _ in found]
            skip |= others

    async def run(self, job: Job) -> None:
        """Send one schedule's message, and queue its next."""
        # A lease can run out while a slow request is still on its way. This lock cannot.
        async with self.core.database.exclusive(f"schedule:{job.subject}"):
            async with self.core.database.read(brief=True) as session:
                schedule = await _claimed(session, job)
            if schedule is None:
                return
            try:
                await self._send(job, schedule)
            except StorageError:
                raise
            except (UnreadableError, NotAllowedError) as error:
                await self._stop(job, str(error))
            except Exception as error:
                reason = report_error(error, f"sending the {schedule.kind} {schedule.id}")
                is_plain = isinstance(error, DeliveryError)
                await self._retry(job, reason if is_plain else "I could not write it.")

    async def _send(self, job: Job, schedule: Schedule) -> None:
        outbox, visit = await self._visit(schedule)
        place, now = visit.scene.place, self.core.clock()
        if schedule.attempt:
            since = schedule.changed_at - CLOCK_SKEW
            if delivered := await outbox.find(place, schedule.attempt, since):
                sent = Draft(None, schedule.changed_at)
                await self._finish(job, schedule, visit, sent, delivered, schedule.changed_at)
                return
        _, missed = await asyncio.to_thread(schedule.timing.after, now)
        if schedule.kind is ScheduleKind.DIGEST:
            visit = replace(visit, speaker=await outbox.member(place, visit.speaker))
            draft = await self.digests.write(schedule, visit, outbox, now, missed)
        else:
            draft = _reminder(schedule, visit, now, missed)
        delivered = Delivered()
        if draft.answer:
            if not (key := await self._record_attempt(job, schedule, draft, now)):
                return
            notify = schedule.member if schedule.kind is ScheduleKind.REMINDER else ""
            answer = renamed(draft.answer, self.core.settings.commands)
            message = Outgoing(key, answer, notify, schedule.id, draft.message_ids)
            delivered = await outbox.send(place, message)
        await self._finish(job, schedule, visit, draft, delivered, now)

    async def _visit(self, schedule: Schedule) -> tuple[Outbox, SpeakerContext]:
        """Return the owner in the schedule's place, as the platform sees that place now."""
        core, access = self.core, self.core.settings.access
        async with core.database.read(brief=True) as session:
            space = await places.space(session, schedule.space_id)
            channel = await places.channel(session, schedule.channel_id or 0)
            person = (await people.get(session, [schedule.person_id])).get(schedule.person_id)
            standing = await members.standing_of(session, schedule.space_id, schedule.person_id)
        if not (space and channel and person):
            raise UnreadableError(wording.CHANNEL_DELETED)
        key = SpaceKey(space.platform, space.key)
        if (outbox := core.outboxes.serving(key)) is None:
            raise DeliveryError("I am not connected to its platform.")
        scene = await core.directory.scene(
            await outbox.destination(key, channel.key, schedule.thread)
        )
        visit = SpeakerContext(scene, Speaker(schedule.member, person.name), person)
        is_denied = not denied_members(access).isdisjoint([visit.identity, standing.denied_role])
        if space.platform.has_dms and (is_denied or not admits_place(access, scene.place)):
            raise NotAllowedError("The host no longer allows it there.")
        if scene.channel.mode is Mode.OFF:
            raise NotAllowedError("I am turned off in its channel.")
        return outbox, visit

    async def _record_attempt(self, job: Job, was: Schedule, draft: Draft, now: datetime) -> str:
        """Return the key to send with, or "" if the draft has been overtaken."""
        async with self.core.database.write() as session:
            if (schedule := await _claimed(session, job)) is None:
                return ""
            if schedule.text != was.text or not await draft.is_current(session):
                await schedules.queue(session, schedule, self.core.clock())
                return ""
            # Discord takes at most 25 characters as a nonce.
            key = schedule.attempt or token_hex(10)
            await schedules.save(session, replace(schedule, attempt=key, changed_at=now))
        return key

    async def _finish(
        self,
        job: Job,
        was: Schedule,
        visit: SpeakerContext,
        draft: Draft,
        delivered: Delivered,
        sent_at: datetime,
    ) -> None:
        moved = await _moved_on(was, sent_at, visit if was.follows_owner else None)
        async with self.core.database.write() as session:
            # Reading the channel's history must not store it as a message.
            await tombstones.add(session, visit.scene.channel.id, delivered.ids)
            if schedule := await _claimed(session, job):
                problem = draft.problem or ("" if _may_show_text(was, visit) else wording.OPENED)
                done = replace(moved, text=schedule.text, person_id=schedule.person_id)
                done = replace(done, problem=problem, covered_to=draft.covered_to)
                await schedules.save(session, done)
                await schedules.queue(session, done, done.due_at)

    async def _stop(self, job: Job, reason: str) -> None:
        async with self.core.database.write() as session:
            if schedule := await _claimed(session, job):
                stopped = replace(schedule, state=State.STOPPED, changed_at=self.core.clock())
                await schedules.save(session, replace(stopped, problem=reason))
                await schedules.queue(session, stopped, stopped.due_at)

    async def _retry(self, job: Job, reason: str) -> None:
        now = self.core.clock()
        async with self.core.database.write() as session:
            if (schedule := await _claimed(session, job)) is None:
                return
            failures = schedule.failures + 1
            if failures < TRIES[schedule.kind]:
                schedule = replace(schedule, failures=failures, problem=f"Trying again. {reason}")
                run_at = now + min(FIRST_PAUSE * 2 ** min(failures - 1, 10), LONGEST_PAUSE)
            else:
                schedule = await _moved_on(schedule, now, None)
                state = State.STOPPED if schedule.state is State.SENT else State.WAITING
                problem = f"The last one was not sent. {reason}"
                schedule, run_at = replace(schedule, state=state, problem=problem), schedule.due_at
            await schedules.save(session, schedule)
            await schedules.queue(session, schedule, run_at)


async def _claimed(session: Session, job: Job) -> Schedule | None:
    """Return a job's schedule, unless that was cancelled, snoozed or claimed again meanwhile."""
    return (
        await schedules.get(session, job.subject) if await jobs.is_claimed(session, job) else None
    )


async def _moved_on(schedule: Schedule, now: datetime, owner: SpeakerContext | None) -> Schedule:
    """Return a schedule at its first time after `now`, or as sent if it has none."""
    timing, _ = await asyncio.to_thread(schedule.timing.after, now)
    if timing and timing.rule and owner and owner.zone != timing.zone:
        timing, _ = await asyncio.to_thread(replace(timing, zone=owner.zone).after, now)
    done = replace(schedule, attempt="", failures=0, changed_at=now)
    if timing and timing.rule:
        return replace(done, timing=timing, due_at=timing.moment)
    return replace(done, state=State.SENT)


def _may_show_text(schedule: Schedule, visit: SpeakerContext) -> bool:
    """Opening a channel reveals nothing that was said in it before."""
    reaches = own_channel_reaches(visit.scene.channel.visibility)
    return schedule.kind is ScheduleKind.DIGEST or schedule.reach in reaches


def _reminder(schedule: Schedule, visit: SpeakerContext, now: datetime, missed: int) -> Draft:
    shown = replace(schedule, timing=replace(schedule.timing, zone=visit.zone))
    with_text = _may_show_text(schedule, visit)
    return Draft(wording.reminder(shown, now, missed, with_text=with_text), now)
