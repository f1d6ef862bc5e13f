"""A project's chat transcripts, with the memories that each reply used."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.context import SpeakerContext
from bot.errors import InputError
from bot.events import Post, Speaker, SpeakerKind
from bot.memory.ephemeral import EphemeralKind
from bot.memory.reply_sources import UsedMemory, memories_used_by
from bot.memory.write_rules import refuse_if_paused
from bot.operations.paging import Page, cut_page
from bot.records import Message
from bot.services import Services
from bot.spending import cap_notice
from bot.store import lists, messages, tombstones

PAGE_SIZE = 20
END = 2**62
"""Later than any message."""


@dataclass(frozen=True, slots=True)
class TranscriptEntry:
    """A message and the memories it used."""

    message: Message
    used: Sequence[UsedMemory] = ()


@dataclass(frozen=True, slots=True)
class Transcripts:
    """Reads transcripts and retries questions."""

    core: Services

    async def page(self, visit: SpeakerContext, before: int = END) -> Page[TranscriptEntry]:
        """Return the last messages before one, oldest first. The next page is the earlier one."""
        found = await self._last(visit, PAGE_SIZE + 1, before)
        page = cut_page(found[::-1], PAGE_SIZE, lambda message: message.id)
        return Page(await self._entries(visit, page.entries[::-1]), page.next)

    async def stored(
        self, visit: SpeakerContext, post_ids: Collection[str]
    ) -> dict[str, TranscriptEntry]:
        """Return the stored posts among these, by post id."""
        async with self.core.database.read() as session:
            found = await messages.posted_as(session, visit.scene.channel.id, set(post_ids))
        explained = await self._entries(visit, list(found.values()))
        return {entry.message.post_id: entry for entry in explained}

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

        Notes saved from the reply and the question's files are kept.
        """
        core, scene = self.core, visit.scene
        question = await self._last_question(visit)
        seen = core.ephemeral.at(scene)
        async with core.forgetting.deletion() as deletion:
            deletion.cascade.delete_source(question, frozenset())
            await deletion.delete()
            await tombstones.remove(deletion.session, scene.channel.id, question.post_id)
        for held_post in seen:
            if held_post.kind is EphemeralKind.FILES and held_post.post.id == question.post_id:
                core.ephemeral.add(scene, held_post)
        return Post(question.post_id, visit.speaker, question.text, core.clock())

    async def _last_question(self, visit: SpeakerContext) -> Message:
        """Return the question to retry, if asking it again would store it again."""
        refuse_if_paused(visit.person)
        if cap := await self.core.spending.cap_reached(visit.scene.space.id, visit.person.id):
            raise InputError(cap_notice(cap, visit.zone).text)
        questions = [row for row in await self._last(visit, 2) if row.person_id is not None]
        if not questions or questions[-1].person_id != visit.person.id:
            raise InputError("There is no message of yours to retry. Write a new one.")
        return questions[-1]

    async def _last(self, visit: SpeakerContext, limit: int, before: int = END) -> list[Message]:
        async with self.core.database.read() as session:
            ids = await lists.message_ids(session, visit.scene.channel.id, before, limit)
            return await messages.shown(session, visit.audience, ids)

    async def _entries(
        self, visit: SpeakerContext, found: Sequence[Message]
    ) -> list[TranscriptEntry]:
        async with self.core.database.read() as session:
            influenced = await lists.influenced_among(session, [message.id for message in found])
        return [
            TranscriptEntry(message, await memories_used_by(self.core.database, visit, message))
            if message.id in influenced
            else TranscriptEntry(message)
            for message in found
        ]


def _post(message: Message) -> Post:
    kind = SpeakerKind.SELF if message.person_id is None else SpeakerKind.HUMAN
    author = Speaker(message.author.casefold(), message.author, kind)
    return Post(message.post_id, author, message.text, message.sent_at)
