"""Gathers the text for a note from messages. Nobody can keep one that they could not read."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.context import ChannelContext, SpeakerContext, identity_of
from bot.directory import Directory
from bot.errors import InputError, NotFoundError
from bot.events import Post, Reader, SpeakerKind
from bot.memory.notes import NoteDraft
from bot.records import Message, Source
from bot.store import messages, people, tombstones
from bot.store.database import Database

POSTS_LIMIT = 100
NOT_FOUND = "I cannot find that message, or it is not one that you can read."
OFF_RECORD = "That was forgotten or is off the record, so it cannot be kept."


@dataclass(frozen=True, slots=True)
class NoteSourceReader:
    """Reads from the platform where there is a `reader`, and otherwise from the store."""

    database: Database
    directory: Directory
    visit: SpeakerContext
    reader: Reader | None

    async def message(self, reference: str) -> NoteDraft:
        """Clip the message with this link or id."""
        if self.reader is None:
            async with self.database.read() as session:
                stored = await messages.posted_as(session, self.visit.scene.channel.id, {reference})
            return await self._of_messages(list(stored.values()), NOT_FOUND)
        found = await self.reader.find(reference)
        if found is None:
            raise NotFoundError(NOT_FOUND)
        return await self._of_posts(await self.directory.scene(found[0]), [found[1]])

    async def last(self, count: int) -> NoteDraft:
        scene = self.visit.scene
        if self.reader is None:
            async with self.database.read() as session:
                stored = await messages.latest(session, self.visit.audience, scene.thread, count)
            return await self._of_messages(stored, "There are no messages here yet.")
        # One more, since a typed command is itself the last.
        return await self._of_posts(scene, await self.reader.recent(count + 1), count)

    async def last_reply(self) -> NoteDraft:
        reply = await last_reply_to(self.database, self.visit)
        missing = "I have not replied here yet. Give me some text: `/remember TEXT`"
        return await self._of_messages([reply] if reply else [], missing)

    async def _of_messages(self, stored: Sequence[Message], missing: str) -> NoteDraft:
        if not stored:
            raise NotFoundError(missing)
        async with self.database.read() as session:
            writers = {
                person_id: (await people.identities(session, person_id))[0]
                for person_id in {one.person_id for one in stored if one.person_id}
            }
        writers[self.visit.person.id] = self.visit.identity
        return NoteDraft(
            self.visit.scene,
            _joined([(one.author, one.text) for one in stored]),
            [
                Source(one.channel_id, one.post_id, writers.get(one.person_id or 0, ""))
                for one in stored
            ],
            stored[-1].sent_at,
            stored[0].link,
        )

    async def _of_posts(
        self, scene: ChannelContext, posts: Sequence[Post], count: int = 1
    ) -> NoteDraft:
        writers = {
            post.id: ""
            if post.author.kind is SpeakerKind.SELF
            else identity_of(scene.space.platform, post.author)
            for post in posts
        }
        async with self.database.read() as session:
            barred = await tombstones.among(session, scene.channel.id, set(writers))
            paused = await people.paused_among(session, set(writers.values()))
            stored = await messages.posted_as(session, scene.channel.id, set(writers))
        allowed = [one for one in posts if one.id not in barred and writers[one.id] not in paused]
        if not (allowed := allowed[-count:]):
            raise InputError(OFF_RECORD if posts else "There are no messages here yet.")
        # A later part of a split reply is traced by the reply's first post too.
        ids = [(one.id, writers[one.id]) for one in allowed]
        ids += [(stored[post].post_id, writer) for post, writer in ids if post in stored]
        return NoteDraft(
            scene,
            _joined([(one.author.name, one.text) for one in allowed if one.text]),
            [Source(scene.channel.id, post, writer) for post, writer in dict.fromkeys(ids)],
            allowed[-1].sent_at,
            allowed[0].link,
        )


async def last_reply_to(database: Database, visit: SpeakerContext) -> Message | None:
    """Return the bot's last reply in this thread or, outside a thread, anywhere in the channel."""
    async with database.read() as session:
        return await messages.last_reply(session, visit.audience, visit.scene.thread or None)


def _joined(lines: Sequence[tuple[str, str]]) -> str:
    if len(lines) == 1:
        return lines[0][1]
    return "\n".join(f"{author}: {text}" for author, text in lines)
