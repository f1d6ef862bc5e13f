"""Stores a reply with its cost and sources."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from bot.chat.prompt_inputs import PromptInputs
from bot.chips.activation import Activation
from bot.clock import Clock
from bot.context import SpeakerContext
from bot.events import Delivered, Post, Speaker, SpeakerKind
from bot.memory.cascade import Item
from bot.memory.ephemeral import EphemeralKind, EphemeralPost, EphemeralStore
from bot.records import Conversation, Message, Source, Use
from bot.sanitize import sanitize_post
from bot.spending import Bill, Spending
from bot.store import messages, provenance, removal, tombstones
from bot.store.database import Database, Session
from bot.text.terms import all_terms, distinctive, uncommon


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
        """Store a reply, unless one of its sources was forgotten while it was generated."""
        scene, post, now = reply.visit.scene, self._post(reply), self.clock()
        by_replies = scene.settings.chips.fired_by_replies
        matches = await self.activation.match(scene, post.text) if by_replies else []
        async with self.database.write(brief=True) as session:
            cost = await self.spending.record_in(session, bill)
            echoed = _echoed(reply)
            if await _uses_forgotten(
                session, reply, {post.id, *(source.post_id for source in echoed)}
            ):
                await tombstones.add(session, scene.channel.id, reply.delivered.ids)
                return
            asked = [message.id for message in reply.asked]
            idle_at = now + timedelta(seconds=scene.idle_seconds)
            stored = await messages.add_reply(
                session, conversation.id, post, reply.delivered.ids[1:], asked, cost, idle_at
            )
            uses = [*(Use(*item.ref, score=0) for item in reply.looked_up), *reply.inputs.uses()]
            await provenance.record_uses(session, stored.id, uses)
            await provenance.cite(session, stored.ref, echoed, now)
            await self.activation.fire(session, scene, matches, now)

    async def record_unstored(self, reply: Reply, bill: Bill, *, hold: bool) -> None:
        """Record only a reply's cost and ids. `hold` caches it for the person's next turn."""
        scene = reply.visit.scene
        async with self.database.write() as session:
            await self.spending.record_in(session, bill)
            await tombstones.add(session, scene.channel.id, reply.delivered.ids)
            hold = hold and not await _uses_forgotten(session, reply, set())
        if hold:
            post, shown = self._post(reply), frozenset(item.ref for item in reply.shown)
            held_post = EphemeralPost(
                EphemeralKind.OFF_RECORD, post, reply.visit.identity, drew_on=shown
            )
            self.ephemeral.add(scene, held_post)

    def _post(self, reply: Reply) -> Post:
        asked, delivered = reply.asked[-1].post_id, reply.delivered
        author = Speaker("", reply.visit.scene.settings.chat.name, SpeakerKind.SELF)
        post_id = delivered.ids[0] if delivered.ids else f"reply-to-{asked}"
        return sanitize_post(Post(post_id, author, reply.text, self.clock(), delivered.link, asked))


def _echoed(reply: Reply) -> list[Source]:
    """Return the unstored posts that the reply repeats, so that it is deleted with them."""
    if not reply.inputs.nearby:
        return []
    words = all_terms(reply.text)
    return [
        Source(reply.visit.scene.channel.id, held.post.id, held.identity)
        for held in reply.inputs.nearby
        if words & uncommon(distinctive(held.post.text))
    ]


async def _uses_forgotten(session: Session, reply: Reply, posts: set[str]) -> bool:
    shown = {item.ref: item for item in reply.shown}
    asked = {message.ref for message in reply.asked if message.id}
    gone = await removal.missing(session, {*asked, *shown})
    return (
        not asked.isdisjoint(gone)
        or any(distinctive(shown[ref].text) & all_terms(reply.text) for ref in gone)
        or bool(await tombstones.among(session, reply.visit.scene.channel.id, posts))
    )
