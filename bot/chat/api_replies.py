"""Answers an API caller's message with Wellkept's own model.

Each message gets its own reply. Resending an id stores nothing twice: it returns the stored reply,
or retries a failed one. Commands are treated as plain text, because a command could link an API
person to a platform member.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from bot.chat.buffered_responder import BufferedResponder
from bot.chat.handler import MessageHandler
from bot.chat.notices import Notifier
from bot.context import SpeakerContext
from bot.errors import FieldError
from bot.events import Incoming, Post
from bot.llm.model import ModelError
from bot.operations.api_space import ApiSpace
from bot.records import Conversation, Message
from bot.sanitize import sanitize_post
from bot.store import conversations, messages, tombstones

ID_TAKEN = "that id belongs to another message, or to one that was not kept. Use a new id."


@dataclass(frozen=True, slots=True)
class Question:
    """An API caller's message."""

    id: str
    person: str
    author: str
    text: str = field(repr=False)
    persona: str | None


async def chat(
    handler: MessageHandler,
    tenant: ApiSpace,
    channel: str,
    question: Question,
    show: Callable[[str], None],
) -> BufferedResponder:
    """Answer a message, passing each piece of the reply to `show` as it comes."""
    exchange = BufferedResponder(f"reply-to-{question.id}", show)
    async with tenant.core.database.exclusive(f"chat:{tenant.space.id}:{channel}"):
        await tenant.configure(channel, persona=question.persona)
        visit = await tenant.ensure_person(channel, question.person, question.author)
        post = Post(question.id, visit.speaker, question.text, tenant.core.clock())
        asked, reply = await _stored(tenant, visit, post, exchange.reply_id)
        if reply:
            exchange.add(reply.text)
            return exchange
        await tenant.check_spending(visit.person.id)
        notifier = Notifier(exchange, tenant.core.settings.commands)
        if asked:
            await handler.turns.answer(visit, await _requeue(tenant, asked), notifier)
        else:
            await handler.handle(Incoming(visit.scene.place, post, True), notifier)
    if not exchange.reply and (
        failed := [notice.text for notice in exchange.notices if notice.failed]
    ):
        raise ModelError(failed[-1])
    return exchange


async def _stored(
    tenant: ApiSpace, visit: SpeakerContext, post: Post, reply_id: str
) -> tuple[Message | None, Message | None]:
    """Return the message and reply stored by an earlier attempt."""
    channel_id, ids = visit.scene.channel.id, {post.id, reply_id}
    async with tenant.core.database.read() as session:
        seen = await tombstones.seen_among(session, channel_id, ids)
        stored = await messages.posted_as(session, channel_id, ids)
    asked = stored.get(post.id)
    same = asked and (asked.person_id, asked.text) == (visit.person.id, sanitize_post(post).text)
    if seen and not (same and seen == set(stored)):
        raise FieldError("id", ID_TAKEN)
    return asked, stored.get(reply_id)


async def _requeue(tenant: ApiSpace, asked: Message) -> Conversation:
    async with tenant.core.database.write() as session:
        conversation = await conversations.get(session, asked.conversation_id)
        if conversation is None:
            raise FieldError("id", ID_TAKEN)
        await messages.put_back(session, [asked.id])
    return conversation
