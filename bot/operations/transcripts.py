"""A project's chat transcripts, with the memories that each reply used."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.context import SpeakerContext, audience_of
from bot.errors import InputError
from bot.events import Place, Post, Speaker, SpeakerKind
from bot.memory.ephemeral import EphemeralKind
from bot.memory.write_rules import refuse_if_paused
from bot.operations.paging import Page, cut_page
from bot.operations.transcript_entries import TranscriptEntry, entries_of, scheduled_actions
from bot.records import Message, oldest_first
from bot.sanitize import FILE_NAMES
from bot.services import Services
from bot.store import (
    lists,
    messages,
    places,
    provenance,
    removal,
    scheduled_messages,
    set_aside,
    tombstones,
)

PAGE_SIZE = 20
END = 2**62
"""Later than any message."""


@dataclass(frozen=True, slots=True)
class LastExchange:
    """A chat's last reply, if it has one, and the messages that it answers."""

    asked: Sequence[Message]
    reply: Message | None

    @property
    def question(self) -> Message:
        return self.asked[-1]


@dataclass(frozen=True, slots=True)
class Transcripts:
    """Reads transcripts and retries questions."""

    core: Services

    async def page(self, visit: SpeakerContext, before: int = END) -> Page[TranscriptEntry]:
        """Return the last messages before one, oldest first. The next page is the earlier one."""
        found = await self._last(visit, PAGE_SIZE + 1, before)
        page = cut_page(found[::-1], PAGE_SIZE, lambda message: message.id)
        return Page(await entries_of(self.core, visit, page.entries[::-1]), page.next)

    async def stored(
        self, visit: SpeakerContext, post_ids: Collection[str]
    ) -> dict[str, TranscriptEntry]:
        """Return the stored posts among these, by post id."""
        async with self.core.database.read() as session:
            found = await messages.posted_as(session, visit.scene.channel.id, set(post_ids))
        explained = await entries_of(self.core, visit, list(found.values()))
        return {entry.message.post_id: entry for entry in explained}

    async def scheduled_after(self, visit: SpeakerContext, after: int) -> list[TranscriptEntry]:
        """Return the reminders and digests that a chat has been sent since one of its messages."""
        async with self.core.database.read(brief=True) as session:
            ids = await scheduled_messages.ids_after(session, visit.scene.channel.id, after)
            found = await messages.shown(session, visit.audience, ids) if ids else []
        return await entries_of(self.core, visit, found) if found else []

    async def take_scheduled(self, place: Place) -> list[TranscriptEntry]:
        """Return the reminders and digests of a chat that this has not returned before."""
        async with self.core.database.read(brief=True) as session:
            known = await places.channel_in(session, place.space, place.channel)
            if not known or not await scheduled_messages.ids_after(session, known[1].id, None):
                return []
        async with self.core.database.write() as session:
            ids = await scheduled_messages.ids_after(session, known[1].id, None)
            await scheduled_messages.mark_shown(session, ids)
            found = await messages.get(session, audience_of(known[1], None), ids)
            actions = await scheduled_actions(self.core, session, found)
        return [TranscriptEntry(m, scheduled=True, actions=actions[m.id]) for m in found]

    async def current(
        self, visit: SpeakerContext, ids: Collection[int]
    ) -> dict[int, TranscriptEntry]:
        """Return those of these messages that are still stored, by id."""
        async with self.core.database.read() as session:
            found = await messages.shown(session, visit.audience, ids)
        entries = await entries_of(self.core, visit, found)
        return {entry.message.id: entry for entry in entries}

    async def last_words(self, visit: SpeakerContext) -> dict[int, Message]:
        """Return the last message of each chat in the project, by the chat's id."""
        async with self.core.database.read() as session:
            ids = await lists.last_message_ids(session, visit.scene.space.id)
            found = await messages.get(session, visit.audience, ids)
        return {message.channel_id: message for message in found}

    async def earlier(self, visit: SpeakerContext, post: Post, limit: int) -> list[Post]:
        """Return the posts before this one, to resume a chat."""
        return [_post(row) for row in await self._last(visit, limit) if row.post_id != post.id]

    async def take_back(self, visit: SpeakerContext) -> Post:
        """Remove the last question and its reply, and return the question, to be asked again.

        Notes and files are kept. Prefer `Incoming.retry_of`, which survives a failure of the model.
        """
        core, scene = self.core, visit.scene
        question = (await self.to_retry(visit)).question
        seen = core.ephemeral.at(scene)
        async with core.forgetting.deletion() as deletion:
            deletion.cascade.delete_source(question, frozenset())
            await deletion.delete()
            await tombstones.remove(deletion.session, scene.channel.id, question.post_id)
        for held_post in seen:
            if held_post.kind is EphemeralKind.FILES and held_post.post.id == question.post_id:
                core.ephemeral.add(scene, held_post)
        return Post(question.post_id, visit.speaker, question.text, core.clock())

    async def to_retry(self, visit: SpeakerContext, post_id: str = "") -> LastExchange:
        """Return the last exchange, if it can be answered again and ends with `post_id`."""
        core = self.core
        refuse_if_paused(visit.person)
        await core.spending.require_under_cap(visit.scene.space.id, visit.person.id, visit.zone)
        latest = await self._last(visit, 1)
        if post_id and [message.post_id for message in latest] != [post_id]:
            raise InputError("This chat has changed, so nothing was retried. Reload the page.")
        reply = next((message for message in latest if message.person_id is None), None)
        async with core.database.read() as session:
            ids = {message.id for message in latest}
            if reply:
                ids = set((await provenance.questions_of(session, ids)).get(reply.id, ()))
            asked = await messages.shown(session, visit.audience, ids)
            held = await set_aside.holds_on(session, [message.ref for message in asked])
        if not asked or asked[-1].person_id != visit.person.id:
            raise InputError("There is no message of yours to retry. Write a new one.")
        if held:
            raise InputError('That message is set aside. Choose "Use again", and then retry.')
        await self._require_files(visit, asked[-1])
        return LastExchange(asked, reply)

    async def finish_retry(self, last: LastExchange) -> bool:
        """Delete the old reply if a new one has taken its place. Return whether it stays."""
        async with self.core.forgetting.deletion() as deletion:
            session, old = deletion.session, last.reply
            # If the conversation has ended, its summary is written again.
            deletion.conversation_ids.add(last.question.conversation_id)
            if old is None or await removal.missing(session, [old.ref]):
                return False
            if await provenance.questions_of(session, [old.id]):
                return True
            deletion.cascade.delete_source(old, frozenset())
        return False

    async def _require_files(self, visit: SpeakerContext, question: Message) -> None:
        await self.core.ephemeral.catch_up(visit.scene)
        cached = self.core.ephemeral.at(visit.scene)
        with_files = {held.post.id for held in cached if held.kind is EphemeralKind.FILES}
        if FILE_NAMES.search(question.text) and question.post_id not in with_files:
            raise InputError(
                "I no longer have the files of that message, so nothing was retried. "
                "Send it again with its files."
            )

    async def _last(self, visit: SpeakerContext, limit: int, before: int = END) -> list[Message]:
        async with self.core.database.read() as session:
            ids = await lists.message_ids(session, visit.scene.channel.id, before, limit)
            found = await messages.shown(session, visit.audience, ids)
        return oldest_first(found)


def _post(message: Message) -> Post:
    kind = SpeakerKind.SELF if message.person_id is None else SpeakerKind.HUMAN
    author = Speaker(message.author.casefold(), message.author, kind)
    return Post(message.post_id, author, message.text, message.sent_at)
