"""Builds note drafts from messages. People can save only messages that they can read."""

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
NOT_FOUND = "I cannot find that message, or you do not have access to it."
OFF_RECORD = "That was forgotten or is off the record, so I cannot save it."


@dataclass(frozen=True, slots=True)
class NoteSourceReader:
    """Reads from the platform if there is a `reader`, and otherwise from the database."""

    database: Database
    directory: Directory
    visit: SpeakerContext
    reader: Reader | None

    async def message(self, reference: str) -> NoteDraft:
        """Draft a note from the message with this link or id."""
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
        # Fetch one extra, because a typed command is itself the last message.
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
                for person_id in {message.person_id for message in stored if message.person_id}
            }
        writers[self.visit.person.id] = self.visit.identity
        text = _joined([(message.author, message.text) for message in stored])
        sources = [
            Source(message.channel_id, message.post_id, writers.get(message.person_id or 0, ""))
            for message in stored
        ]
        return NoteDraft(self.visit.scene, text, sources, stored[-1].sent_at, stored[0].link)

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
            deleted = await tombstones.among(session, scene.channel.id, set(writers))
            paused = await people.paused_among(session, set(writers.values()))
            stored = await messages.posted_as(session, scene.channel.id, set(writers))
        allowed = [
            post for post in posts if post.id not in deleted and writers[post.id] not in paused
        ]
        if not (allowed := allowed[-count:]):
            raise InputError(OFF_RECORD if posts else "There are no messages here yet.")
        # For a later part of a split reply, also cite the reply's first post.
        ids = [(post.id, writers[post.id]) for post in allowed]
        ids += [(stored[post].post_id, writer) for post, writer in ids if post in stored]
        text = _joined([(post.author.name, post.text) for post in allowed if post.text])
        sources = [Source(scene.channel.id, post, writer) for post, writer in dict.fromkeys(ids)]
        return NoteDraft(scene, text, sources, allowed[-1].sent_at, allowed[0].link)


async def last_reply_to(database: Database, visit: SpeakerContext) -> Message | None:
    """Return the bot's last reply in this thread or, outside a thread, anywhere in the channel."""
    async with database.read() as session:
        return await messages.last_reply(session, visit.audience, visit.scene.thread or None)


def _joined(lines: Sequence[tuple[str, str]]) -> str:
    if len(lines) == 1:
        return lines[0][1]
    return "\n".join(f"{author}: {text}" for author, text in lines)
