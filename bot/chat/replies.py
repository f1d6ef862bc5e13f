"""Stores a reply with its cost and sources."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from uuid import uuid4

from bot.chat.prompt_inputs import PromptInputs
from bot.chips.activation import Activation
from bot.clock import Clock
from bot.context import SpeakerContext
from bot.events import Delivered, Post, Speaker, SpeakerKind
from bot.memory.cascade import Item, distinctive_words
from bot.memory.document_sources import passages_repeated
from bot.memory.ephemeral import EphemeralKind, EphemeralPost, EphemeralStore
from bot.memory.past_prompts import prompt_words
from bot.records import Chip, Conversation, Message, Ref, Source, Use
from bot.sanitize import sanitize_post
from bot.schedules.schedule import Schedule
from bot.spending import Bill, Spending
from bot.store import (
    messages,
    outside_tools,
    pending_replies,
    provenance,
    removal,
    set_aside,
    tombstones,
    transcripts,
)
from bot.store.database import Database, Session
from bot.text.tracing import Words, cut, fingerprint, matching, notable_words, word_forms


@dataclass(frozen=True, slots=True)
class Reply:
    """A delivered reply and its inputs."""

    visit: SpeakerContext
    asked: Sequence[Message]
    inputs: PromptInputs
    looked_up: Sequence[Item]
    """Items that tools returned to the model."""
    text: str
    delivered: Delivered
    chips: Sequence[Chip] = ()
    """Chips that tools returned to the model."""
    public_only: bool = False
    has_read_outside: bool = False
    schedules: Sequence[Schedule] = ()
    """The reminders that a tool listed."""
    finished: bool = True

    @property
    def shown(self) -> list[Item]:
        """Every stored item that the model saw."""
        return [*self.inputs.shown(), *self.looked_up]


@dataclass(frozen=True, slots=True)
class Replies:
    """Records replies after delivery."""

    database: Database
    spending: Spending
    activation: Activation
    ephemeral: EphemeralStore
    clock: Clock

    async def keep(self, reply: Reply, conversation: Conversation, bill: Bill) -> None:
        """Store a reply, without anything that was forgotten while it was generated."""
        scene, post = reply.visit.scene, self._post(reply)
        if files := reply.inputs.file_posts:
            repeated = await passages_repeated(self.database, scene.channel.id, files, post.text)
            reply = replace(reply, looked_up=[*reply.looked_up, *repeated])
        by_replies = scene.settings.chips.fired_by_replies
        matches = await self.activation.match(scene, post.text) if by_replies else []
        cost = self.spending.cost_of(bill)
        async with self.database.write(brief=True, space_id=scene.space.id) as session:
            await self._store(session, reply, post, conversation, cost, matches)
            # Last, because other spaces wait for the host's total until this commits.
            await self.spending.record_in(session, bill)

    async def _store(
        self,
        session: Session,
        reply: Reply,
        post: Post,
        conversation: Conversation,
        cost: float,
        matches: list[tuple[Chip, str]],
    ) -> None:
        scene, now = reply.visit.scene, self.clock()
        asked = [message.id for message in reply.asked]
        await pending_replies.remove(session, asked)
        echoed = _echoed(reply)
        words = await _forgotten_meanwhile(session, reply, post.id, echoed)
        if words is None:
            await tombstones.add(session, scene.channel.id, reply.delivered.ids)
            return
        post = replace(post, text=cut(post.text, words)) if words else post
        idle_at = now + timedelta(seconds=scene.idle_seconds)
        if reply.inputs.outside.results:
            await outside_tools.link_earlier_replies(session, asked)
        stored = await messages.add_reply(
            session, conversation.id, post, reply.delivered.ids[1:], asked, cost, idle_at
        )
        await outside_tools.mark_reply(
            session,
            stored.id,
            public_only=reply.public_only,
            outside_result=reply.has_read_outside,
        )
        if not reply.finished:
            await transcripts.mark_unfinished(session, stored.id)
        uses = uses_of(reply.inputs, reply.looked_up, reply.chips)
        await provenance.record_uses(session, stored.id, uses)
        await provenance.cite(session, stored.ref, echoed, now)
        await self.activation.fire(session, scene, matches, now)

    async def record_unstored(self, reply: Reply, bill: Bill, *, hold: bool) -> None:
        """Record only a reply's cost and ids. `hold` caches it for the person's next turn."""
        scene = reply.visit.scene
        async with self.database.write() as session:
            await self.spending.record_in(session, bill)
            await tombstones.add(session, scene.channel.id, reply.delivered.ids)
            hold = hold and await _forgotten_meanwhile(session, reply, "", ()) == frozenset()
        if hold:
            post, shown = self._post(reply), frozenset(item.ref for item in reply.shown)
            held_post = EphemeralPost(
                EphemeralKind.OFF_RECORD,
                post,
                reply.visit.identity,
                drew_on=shown,
                log_position=reply.inputs.log_position,
            )
            self.ephemeral.add(scene, held_post)

    def _post(self, reply: Reply) -> Post:
        asked, delivered = reply.asked[-1].post_id, reply.delivered
        author = Speaker("", reply.visit.scene.settings.chat.name, SpeakerKind.SELF)
        own_id = uuid4().hex if reply.inputs.outside.results else f"reply-to-{asked}"
        post_id = delivered.ids[0] if delivered.ids else own_id
        return sanitize_post(Post(post_id, author, reply.text, self.clock(), delivered.link, asked))


def uses_of(inputs: PromptInputs, looked_up: Sequence[Item], chips: Sequence[Chip]) -> list[Use]:
    """Return what a reply had in its prompt, and what tools returned to it."""
    return [
        *(Use(*item.ref, score=0) for item in looked_up),
        *inputs.uses(),
        *(Use("chip", chip.id, score=0) for chip in chips),
    ]


def _echoed(reply: Reply) -> list[Source]:
    """Return the unstored posts that have words of the reply. A word goes with its last source."""
    here, asker = reply.visit.scene.channel.id, reply.visit.identity
    texts = {
        Source(here, held.post.id, held.identity): held.post.text for held in reply.inputs.nearby
    }
    texts |= {
        Source(s.channel_id, s.post_id, asker): s.text for s in reply.schedules if s.channel_id
    }
    if not texts:
        return []
    said, stored, sources = word_forms(reply.text), _supplied(reply, ()), []
    notable_forms = word_forms(" ".join(notable_words(reply.text)))
    shared = said & stored & notable_forms
    for source, text in texts.items():
        if words := said & notable_words(text) - stored:
            sources.append(source._replace(fingerprint=fingerprint(words)))
        if words := shared & word_forms(text):
            sources.append(source._replace(fingerprint=fingerprint(words), restates=True))
    return sources


def _supplied(reply: Reply, without: Collection[Ref]) -> Words:
    """Return the words that stored items and chips put in the prompt."""
    chips = (word_forms(firing.chip.content) for firing in reply.inputs.chips.kept)
    items = (prompt_words(item) for item in reply.shown if item.ref not in without)
    return frozenset().union(*chips, *items)


async def _forgotten_meanwhile(
    session: Session, reply: Reply, post_id: str, echoed: Sequence[Source]
) -> Words | None:
    """Return the words to cut from a reply, or None if it or its question has been deleted."""
    shown = {item.ref: item for item in reply.shown}
    asked = {message.ref for message in reply.asked if message.id}
    posts = {post_id, *(source.post_id for source in echoed)}
    deleted = await tombstones.among(session, reply.visit.scene.channel.id, posts)
    changed = await removal.changed_since(session, reply.inputs.log_position, {*asked, *shown})
    if not (deleted or changed or asked - set(shown)):
        return frozenset()
    if post_id in deleted or await removal.missing(session, asked):
        return None
    said = word_forms(reply.text)
    words = {word for s in echoed if s.post_id in deleted for word in matching(s.fingerprint, said)}
    words.update(*(distinctive_words(shown[ref]) for ref in changed if ref in shown))
    in_use = changed - set(await set_aside.holds_on(session, changed))
    left = map(prompt_words, await removal.existing(session, in_use))
    return said & words - _supplied(reply, changed).union(*left)
