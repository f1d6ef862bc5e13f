"""Builds note drafts from messages. People can save only messages that they can read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.context import ChannelContext, SpeakerContext, identity_of
from bot.directory import Directory
from bot.errors import InputError, NotFoundError
from bot.events import Post, Reader, SpeakerKind
from bot.memory.notes import NoteDraft
from bot.memory.write_rules import forgotten_posts, paused_posts
from bot.records import Message, Source
from bot.store import messages, people, set_aside
from bot.store.database import Database
from bot.text.cleaning import storable
from bot.text.secrets import masked
from bot.text.tracing import fingerprint, sentences, word_forms

POSTS_LIMIT = 100
NOT_FOUND = "I cannot find that message, or you do not have access to it."
NO_TEXT = "There is no text to save. Pick a message that has some."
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
        return await self.posts(await self.directory.scene(found[0]), [found[1]])

    async def last(self, count: int) -> NoteDraft:
        scene = self.visit.scene
        if self.reader is None:
            async with self.database.read() as session:
                stored = await messages.latest(session, self.visit.audience, scene.thread, count)
            return await self._of_messages(stored, "There are no messages here yet.")
        # Fetch one extra, because a typed command is itself the last message.
        return await self.posts(scene, await self.reader.recent(count + 1), count)

    async def last_reply(self) -> NoteDraft:
        reply = await last_reply_to(self.database, self.visit)
        missing = "I have not replied here yet. Give me some text: `/remember TEXT`"
        return await self._of_messages([reply] if reply else [], missing)

    async def _of_messages(self, stored: Sequence[Message], missing: str) -> NoteDraft:
        if not stored:
            raise NotFoundError(missing)
        async with self.database.read() as session:
            if await set_aside.holds_on(session, [message.ref for message in stored]):
                raise InputError(OFF_RECORD)
            writers = {
                person_id: (await people.identities(session, person_id))[0]
                for person_id in {message.person_id for message in stored if message.person_id}
            }
        writers[self.visit.person.id] = self.visit.identity
        text, prints = _joined([(message.author, message.text) for message in stored])
        sources = [
            Source(
                message.channel_id, message.post_id, writers.get(message.person_id or 0, ""), taken
            )
            for message, taken in zip(stored, prints, strict=True)
        ]
        return NoteDraft(self.visit.scene, text, sources, stored[-1].sent_at, stored[0].link)

    async def posts(
        self, scene: ChannelContext, posts: Sequence[Post], count: int = 1
    ) -> NoteDraft:
        """Draft a note from the last `count` of these posts that may be saved."""
        writers = {
            post.id: ""
            if post.author.kind is SpeakerKind.SELF
            else identity_of(scene.space.platform, post.author)
            for post in posts
        }
        async with self.database.read() as session:
            left_out, cut = await forgotten_posts(session, scene.channel.id, set(writers))
            left_out |= await paused_posts(session, scene.space.platform, posts)
            stored = await messages.posted_as(session, scene.channel.id, set(writers))
        allowed = [
            replace(post, text=cut.get(post.id, post.text))
            for post in posts
            if post.text and post.id not in left_out
        ]
        if not (allowed := allowed[-count:]):
            raise InputError(OFF_RECORD if any(post.text for post in posts) else NO_TEXT)
        text, prints = _joined([(post.author.name, post.text) for post in allowed])
        sources = [
            Source(
                scene.channel.id,
                post.id,
                writers[post.id],
                taken,
                shared_words=fingerprint(word_forms(post.text)),
            )
            for post, taken in zip(allowed, prints, strict=True)
        ]
        # For a later part of a split reply, also cite the reply's first post.
        sources += [
            s._replace(post_id=stored[s.post_id].post_id) for s in sources if s.post_id in stored
        ]
        return NoteDraft(scene, text, sources, allowed[-1].sent_at, allowed[0].link)


async def last_reply_to(database: Database, visit: SpeakerContext) -> Message | None:
    """Return the bot's last reply in this thread or, outside a thread, anywhere in the channel."""
    async with database.read() as session:
        return await messages.last_reply(session, visit.audience, visit.scene.thread or None)


def _joined(messages: Sequence[tuple[str, str]]) -> tuple[str, list[str]]:
    """Return a note's text, and a fingerprint of each message's part in it."""
    if len(messages) == 1:
        return messages[0][1], [""]
    lines = [masked(storable(f"{author}: {text}")) for author, text in messages]
    return "\n".join(lines), [fingerprint(sentences(line)) for line in lines]
